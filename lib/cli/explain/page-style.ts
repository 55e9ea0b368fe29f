import { html } from './html';

export const PAGE_STYLE = html`<style>
:root {
  color-scheme: light dark;
  --page: #fff; --card: #f5f6f8; --text: #1b1f24; --muted: #59626e; --line: #e0e4e9; --link: #0b5cc2;
  --forward: #3d7fd9; --rollback: #e0a030; --cleanup: #4aa89a; --idle: #9aa3ae;
  --bad: #c7262e; --caution: #8a5a00; --good: #17753a;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151a; --card: #1c2129; --text: #e4e8ee; --muted: #9aa4b2; --line: #2a313b; --link: #7ab4ff;
    --forward: #4f92ec; --rollback: #d9a13b; --cleanup: #4fb8a8; --idle: #6b7582;
    --bad: #ff6b70; --caution: #e8b750; --good: #5fd08a;
  }
}
* { box-sizing: border-box; print-color-adjust: exact; }
body {
  max-width: 1400px; margin: 0 auto; padding: 24px 28px 32px; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, "Segoe UI", Helvetica, Arial, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: 0; font-size: 22px; }
h1 span { color: var(--bad); }
.succeeded h1 span { color: var(--good); }
.left-behind h1 span, .unknown h1 span { color: var(--caution); }
.running h1 span { color: var(--link); }
h2 { margin: 22px 0 6px; font-size: 16px; }
h3 { margin: 0; font-size: 15px; }
p { margin: 4px 0; }
a { color: var(--link); text-decoration: none; }
header a { white-space: nowrap; }
a:hover { text-decoration: underline; }
small { margin-left: 6px; font-size: 13px; font-weight: normal; }
header p, small, .muted, .card summary, .type, .axis { color: var(--muted); }
pre { margin: 6px 0 2px; font: 13px/1.5 ui-monospace, Menlo, Consolas, monospace; white-space: pre-wrap; }
summary { cursor: pointer; }
.command { user-select: all; }
.card { margin: 8px 0; padding: 10px 14px; border-left: 4px solid var(--forward); border-radius: 4px; background: var(--card); }
.card.problem { border-color: var(--bad); }
.card.caution { border-color: var(--rollback); }
.card summary { font-size: 13px; }

.chart { margin-top: 8px; font-size: 13px; }
.row {
  display: grid; grid-template-columns: 28% 16% 64px 1fr; column-gap: 10px; align-items: center;
  line-height: 24px; white-space: nowrap; scroll-margin-top: 40vh;
}
.row:hover, .row:target { background: var(--card); }
.row:target { outline: 1px solid var(--link); }
.name { display: flex; flex-wrap: wrap; align-items: center; gap: 0 6px; padding-left: calc(var(--depth) * 16px); }
.name::before { flex: none; width: 10px; color: var(--muted); content: ""; }
summary .name { font-weight: 600; }
summary .name::before { content: "▸"; }
[open] > summary .name::before { content: "▾"; }
.name span { max-width: calc(100% - 16px); }
.name span, .type { overflow: hidden; text-overflow: ellipsis; }
.name em {
  flex: none; padding: 0 6px; border: 1px solid; border-radius: 9px; color: var(--muted);
  font-size: 11px; font-style: normal; font-weight: normal; line-height: 15px;
}
.name .is-failed { color: var(--bad); }
.name .is-slowest { color: var(--caution); }
.took { font-variant-numeric: tabular-nums; text-align: right; }
.track {
  position: relative; height: 24px;
  background: linear-gradient(to right, var(--line) 1px, transparent 1px) 0 0 / var(--tick) 100%;
}
.track i { position: absolute; top: 6px; height: 12px; min-width: 3px; border-radius: 2px; }
summary .track i { top: 9px; height: 6px; }
i.forward { background: var(--forward); }
i.rollback { background: var(--rollback); }
i.cleanup { background: var(--cleanup); }
i.failed { z-index: 1; background: var(--bad); }
i.cancelled, i.skipped { background: var(--idle); }
i.unfinished { background: repeating-linear-gradient(135deg, var(--forward) 0 3px, transparent 3px 6px); }
.row.axis { position: sticky; top: 0; z-index: 2; align-items: end; margin-bottom: 4px; background: var(--page); }
.legend { display: flex; flex-wrap: wrap; grid-column: 1 / -2; column-gap: 14px; }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 5px; border-radius: 2px; }
.scale { position: relative; height: 30px; }
.scale span { position: absolute; top: 2px; padding-left: 4px; border-left: 1px solid var(--line); font-size: 12px; }
.scale i { position: absolute; bottom: 0; height: 4px; }
@media (max-width: 800px) {
  body { padding: 16px; }
  .row { grid-template-columns: 42% 52px 1fr; column-gap: 6px; }
  .type, .scale span:nth-child(even) { display: none; }
}
</style>`;
