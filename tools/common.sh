# shellcheck shell=bash
# Set-up shared by the scripts in this folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# Of "a|b" either will do, and a is installed if neither is.
build_packages=(
  ca-certificates cmake g++ ninja-build pkg-config python3-dev python3-venv
  libarchive-dev
  libboost-program-options-dev
  libcctz-dev
  'libcurl4-openssl-dev|libcurl4-gnutls-dev|libcurl4-nss-dev'
  libeigen3-dev
  libfast-float-dev
  libfmt-dev
  libhwy-dev
  libjpeg-dev
  libopenmpi-dev openmpi-bin
  libpng-dev
  libsimdjson-dev
  libspectra-dev
  libssl-dev
  libstb-dev
  libstemmer-dev
  libsuitesparse-dev
  libutf8proc-dev
  libxxhash-dev
  nlohmann-json3-dev
  zlib1g-dev
)
test_packages=(doctest-dev dpkg-dev file groff-base iproute2)
test_wheels=(duckdb ipython 'nanobind==3.*' numpy pandas polars pytest scipy)
# The report is tested in a browser. Ubuntu's is a snap, so there that test is skipped.
if grep -qsx ID=debian /etc/os-release; then test_packages+=(chromium); fi
# Only one release of LLVM's OpenMP can be installed, and any will do.
clang_packages=(clang-19 libclang-rt-19-dev 'libomp-19-dev|libomp-x.y-dev')
export build_packages test_packages test_wheels clang_packages

# Prints those of the given packages that are neither installed nor provided by one that is.
missing_packages() {
  local present package
  present=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Provides}\n' |
    sed -n 's/^installed //p' | tr -s ', ' '\n')
  for package in "$@"; do
    grep -qxF "${package//|/$'\n'}" <<<"$present" || echo "${package%%|*}"
  done
}

# Stops unless apt offers a Highway that cmake/Requirements.cmake accepts. That tells a system that
# is too old, before anything is installed on it.
require_recent_system() {
  local oldest offered
  oldest=$(sed -n 's/^sparserec_require_version(Highway .* \(.*\))$/\1/p' \
    "$root/cmake/Requirements.cmake")
  offered=$(LC_ALL=C apt-cache policy libhwy-dev | sed -n 's/^ *Candidate: \([0-9]\)/\1/p')
  dpkg --compare-versions "$offered" lt "$oldest" || return 0
  echo "sparserec needs libhwy-dev $oldest or later, and this system offers ${offered:-none}." \
    "Nothing was installed. Use Debian 12 or a later system, or get newer libraries and run CMake" \
    "yourself, as docs/installing.md says." >&2
  exit 1
}

# Installs those of the given Debian packages that are missing. Other systems get their names.
require_packages() {
  if ! command -v apt-get >/dev/null; then
    [[ -f $root/build/build.ninja ]] ||
      echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*" >&2
    return
  fi
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq </dev/null >&2
  require_recent_system
  echo "Installing: ${missing[*]}" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends --no-remove "${missing[@]}" </dev/null >&2
}

python=$root/build/python/bin/python

# require_wheels NAME[==VERSION]...: installs those from PyPI that build/python lacks.
require_wheels() {
  local wheel missing=()
  for wheel in "$@"; do
    compgen -G "$root/build/python/lib/*/site-packages/${wheel/==/-}*.dist-info" >/dev/null ||
      missing+=("$wheel")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing into build/python: ${missing[*]}" >&2
  python3 -m venv "$root/build/python" &&
    "$python" -m pip install --quiet --disable-pip-version-check --only-binary=:all: \
      "${missing[@]}" </dev/null >&2
}

# Prints the folder for SPARSEREC_PARQUET. Debian has no libparquet, and Apache's own wheel does.
parquet_folder() {
  require_wheels 'pyarrow==27.*' && compgen -G "$root/build/python/lib/*/site-packages/pyarrow"
}

# configure FOLDER [CMAKE OPTIONS]
configure() {
  cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
}

# configure_clang FOLDER [CMAKE OPTIONS]: with Clang 19, and the OpenMP that is installed.
configure_clang() {
  local headers=(/usr/lib/llvm-*/lib/clang/*/include/omp.h) libraries=(/usr/lib/llvm-*/lib/libomp.so)
  CXX=clang++-19 configure "$@" -DOpenMP_CXX_FLAGS="-fopenmp -idirafter ${headers[0]%/*}" \
    -DOpenMP_CXX_LIB_NAMES=omp -DOpenMP_omp_LIBRARY="${libraries[0]}"
}

# build FOLDER [CMAKE BUILD OPTIONS]: standard output is kept for results.
build() {
  cmake --build "$@" --parallel "$jobs" </dev/null >&2
}
