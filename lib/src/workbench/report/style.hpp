#pragma once

#include <string_view>

namespace sparserec::workbench {

inline constexpr std::string_view report_style = R"css(
:root { --page: #f4f5f8; --card: #fff; --ink: #1b2130; --faint: #626b7f; --rule: #e3e6ed;
        --best: #d3f3df; --rival: #fdf0c8; color-scheme: light dark }
@media (prefers-color-scheme: dark) {
  :root { --page: #12151c; --card: #1b202b; --ink: #e6e9f0; --faint: #9aa3b6; --rule: #2d3443;
          --best: #1c5236; --rival: #574718 }
}
body { max-width: 1120px; margin: 0 auto; padding: 28px 20px; background: var(--page);
       color: var(--ink); font: 15px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 28px; letter-spacing: -.02em; overflow-wrap: anywhere }
h2 { margin: 0; font-size: 15px }
p, small, th, dt { color: var(--faint) }
p { margin: 2px 0 8px; font-size: 13px }
header small { letter-spacing: .1em; text-transform: uppercase; font-size: 11px }
ul { display: flex; flex-wrap: wrap; gap: 8px; margin: 12px 0 0; padding: 0; list-style: none }
li { padding: 5px 12px; border-radius: 8px; background: var(--best); font-size: 13px }
main { display: grid; gap: 16px;
       grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)) }
section, figure { margin: 0; padding: 14px 18px; border: 1px solid var(--rule); border-radius: 10px;
                  background: var(--card); overflow-x: auto }
section { margin: 16px 0 }
table { width: 100%; margin-bottom: 10px; border-collapse: collapse; font-size: 14px;
        font-variant-numeric: tabular-nums }
th, td { padding: 5px 10px; border-bottom: 1px solid var(--rule); text-align: right;
         white-space: nowrap }
th { font-size: 12px; font-weight: 600 }
th:first-child, td:first-child { padding-left: 0; min-width: 9em; text-align: left;
                                 white-space: normal; overflow-wrap: anywhere }
i { display: inline-block; width: 9px; height: 9px; margin-right: 8px; border-radius: 50%;
    background: var(--c) }
span { padding: 1px 5px; border-radius: 5px }
.best { background: var(--best); color: var(--ink) }
.rival { background: var(--rival); color: var(--ink) }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 3px 18px; font-size: 13px }
dd { margin: 0; font-family: ui-monospace, monospace; word-break: break-all }
svg { display: block; width: 100%; font-size: 12px }
text { fill: var(--faint) }
.label { fill: var(--ink); paint-order: stroke; stroke: var(--card); stroke-width: 3 }
.tick { font-size: 11px }
.titles dd { font-family: inherit; word-break: normal }
.middle { text-anchor: middle }
.end { text-anchor: end }
.grid { stroke: var(--rule) }
.axis { stroke: var(--faint) }
.whisker { stroke: var(--c); stroke-width: 4; stroke-linecap: round; opacity: .35 }
circle { fill: var(--c) }
polyline { fill: none; stroke: var(--c); stroke-width: 2 }
polygon { fill: var(--c); opacity: .13 }
.c0 { --c: #3b6fe0 } .c1 { --c: #e8810c } .c2 { --c: #12a06a } .c3 { --c: #d9455f }
.c4 { --c: #8e5bd8 } .c5 { --c: #14a3bd } .c6 { --c: #a07a3c } .c7 { --c: #7b8497 }
)css";

}  // namespace sparserec::workbench
