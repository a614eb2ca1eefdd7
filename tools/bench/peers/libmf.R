# Rscript libmf.R PARTS EPOCHS: LIBMF, through recosystem.
library(recosystem)
arguments <- commandArgs(trailingOnly = TRUE)
part <- function(name) read.csv(file.path(arguments[1], name), colClasses = "integer")
train <- part("train.csv")
test <- part("test.csv")

set.seed(0)
model <- Reco()
ratings <- data_memory(train$user, train$item, train$rating)
options <- list(dim = 64, costp_l1 = 0, costq_l1 = 0, costp_l2 = 0.04, costq_l2 = 0.04,
                niter = as.integer(arguments[2]), verbose = FALSE,
                nthread = as.integer(Sys.getenv("OMP_NUM_THREADS")))
seconds <- system.time(model$train(ratings, opts = options))[["elapsed"]]

predicted <- model$predict(data_memory(test$user, test$item), out_memory())
predicted <- pmin(pmax(predicted, min(train$rating)), max(train$rating))
cat(sprintf('{"seconds": %f, "quality": %f}', seconds, sqrt(mean((predicted - test$rating)^2))))
