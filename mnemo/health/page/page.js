
// Text from the vault enters the page only as text nodes, never as markup.
const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const number = (value) => value.toLocaleString("en");
const data = JSON.parse(byId("data").textContent);

const findings = data.findings.map(([check, severity, path, inVault, line, target, message, fix, fixable, others]) => ({
  check, severity, path, inVault, line, message, fix, others,
  fixable: fixable ? "yes" : "no",
  words: folded([check, path, target, message, fix, ...others].join(" ")),
}));
const nodes = data.nodes.map(([path, title, type, linkedFrom]) => ({ path, title, type, linkedFrom, neighbours: [], health: "sound" }));
const nodeByPath = new Map(nodes.map((node) => [node.path, node]));
const edges = [];
for (let at = 0; at < data.edges.length; at += 2) {
  const from = nodes[data.edges[at]], to = nodes[data.edges[at + 1]];
  if (from === to) continue;
  edges.push([from, to]);
  from.neighbours.push(to);
  to.neighbours.push(from);
}
for (const { path, severity } of findings) {
  const node = nodeByPath.get(path);
  if (node && node.health !== "error" && severity !== "info") node.health = severity === "error" ? "error" : "warning-fill";
}

const filters = new Map(); // a field of a finding, and the value that it must have
const filterButtons = document.querySelectorAll("[data-filter]");
const graph = new Graph(byId("graph"), nodes, edges, pick);
let matching = [];

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(Boolean));
  return made;
}

function noteLink(path, text) {
  const href = data.uri + encodeURIComponent(path.replace(/\p{Surrogate}/gu, "\ufffd"));
  return Object.assign(element("a", "", text), { href, title: "Open in Obsidian" });
}

function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? element("code", "", part) : part));
}

function otherNotes(paths) {
  const list = element("details", "muted", element("summary", "", `${number(paths.length)} other note${paths.length > 1 ? "s" : ""}`));
  list.addEventListener("toggle", () => {
    for (const path of paths) list.append(element("p", "", noteLink(path, path)));
  }, { once: true });
  return list;
}

function findingRow({ check, severity, path, inVault, line, message, fix, fixable, others }) {
  return element("li", severity,
    element("div", "", element("b", "", severity === "info" ? "hint" : severity), element("small", "muted", check)),
    element("div", "",
      element("p", "", inVault ? noteLink(path, path) : path, line && element("span", "muted", `:${line}`)),
      element("p", "", ...withCode(message)),
      element("p", "muted", fix && "→ ", ...withCode(fix), fixable === "yes" && element("span", "badge", "--fix")),
      others.length && otherNotes(others)));
}

function showMore() {
  const list = byId("findings"), start = list.childElementCount;
  list.append(...matching.slice(start, start + Math.max(PAGE_SIZE, start)).map(findingRow));
  byId("more").hidden = list.childElementCount >= matching.length;
}

function applyFilters() {
  const words = folded(byId("search").value).split(/\s+/).filter(Boolean), wanted = [...filters];
  const isFiltered = Boolean(words.length || wanted.length);
  matching = findings.filter((finding) =>
    wanted.every(([field, value]) => finding[field] === value || (field === "path" && finding.others.includes(value)))
    && words.every((word) => finding.words.includes(word)));
  for (const button of filterButtons) button.setAttribute("aria-pressed", filters.get(button.dataset.filter) === button.value);
  byId("shown").textContent = isFiltered ? `${number(matching.length)} of ${number(findings.length)}` : `${number(findings.length)}, worst first`;
  byId("clear").hidden = !isFiltered;
  byId("none").hidden = matching.length > 0;
  byId("findings").replaceChildren();
  showMore();
  graph.stressed = isFiltered ? new Set(matching.flatMap(({ path, others }) => [path, ...others]).map((path) => nodeByPath.get(path))) : null;
  graph.redraw();
}

function pick(node) {
  graph.picked = node;
  byId("picked").hidden = !node;
  if (node) {
    const links = `${number(node.linkedFrom)} ${node.linkedFrom === 1 ? "note links" : "notes link"} here`;
    byId("picked").replaceChildren(noteLink(node.path, node.title), element("span", "muted", ` · ${links}`));
    filters.set("path", node.path);
  } else {
    filters.delete("path");
  }
  applyFilters();
}

function findNote() {
  const wanted = folded(byId("find-note").value.trim());
  const found = wanted ? graph.byLinks.filter((node) => (node.words ||= folded(node.path)).includes(wanted)) : [];
  const node = found.find((each) => folded(each.title) === wanted) || found[0];
  pick(node);
  if (node) graph.centre(node); else graph.fit();
  if (wanted && !node) Object.assign(byId("picked"), { hidden: false, textContent: "No note has that in its name." });
}

function colourGraph() {
  const mode = byId("colour").value;
  graph.colourOf = mode === "health" ? (node) => node.health : (node) => (node.type < 0 ? "sound" : `type-${node.type}`);
  for (const legend of document.querySelectorAll("[data-legend]")) legend.hidden = legend.dataset.legend !== mode;
  graph.redraw();
}

for (const button of filterButtons) {
  button.onclick = () => {
    const field = button.dataset.filter;
    if (filters.get(field) === button.value) filters.delete(field); else filters.set(field, button.value);
    applyFilters();
  };
}
byId("clear").onclick = () => {
  filters.clear();
  byId("search").value = byId("find-note").value = "";
  pick(null);
};
byId("search").oninput = applyFilters;
byId("more").onclick = showMore;
byId("find-note").oninput = findNote;
byId("colour").onchange = colourGraph;
byId("zoom-in").onclick = () => graph.zoom(1.6);
byId("zoom-out").onclick = () => graph.zoom(1 / 1.6);
byId("fit").onclick = () => graph.fit();
byId("ring").hidden = !graph.layout.alone.length;
colourGraph();
applyFilters();
