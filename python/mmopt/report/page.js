"use strict";

const NOTABLE_DIFFERENCE = 5; // per cent of a parameter's range
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const card = document.getElementById("card");
const [chosenMenu, comparedMenu] = all("select", card);
const message = card.querySelector("[role=status]");

let view; // the section with the optima of the context on show
const rowsOnShow = () => all("tr[data-entry]", view);
const rowLabelled = (label) => rowsOnShow().find((row) => row.dataset.label === label);
const entryOf = (row) => JSON.parse(row.dataset.entry);
const inView = (selector) => all(`[data-view="${view.dataset.view}"] ${selector}`);

// Sorting

// Cells without a number go last in both directions, and sort among themselves by their text.
function compareCells(first, second, direction) {
  const keys = [first.dataset.key, second.dataset.key];
  if (keys[0] !== undefined && keys[1] !== undefined) return direction * (keys[0] - keys[1]);
  if (keys[0] !== keys[1]) return keys[0] === undefined ? 1 : -1;
  return direction * first.textContent.localeCompare(second.textContent, "en", { numeric: true });
}

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort(
    (first, second) => compareCells(first.cells[column], second.cells[column], direction)));
}

// The card

const placeOf = (cell) => parseFloat(cell?.style.getPropertyValue("--at"));

function fillLine(line, cells) {
  all(".value", line).forEach((value, side) => {
    value.textContent = cells[side]?.textContent ?? "";
    value.title = cells[side]?.title ?? "";
    value.classList.toggle("missed", Boolean(cells[side]?.classList.contains("missed")));
  });
  const places = cells.map(placeOf);
  all(".range b", line).forEach((mark, side) => { mark.style.left = `${places[side]}%`; });
  line.classList.toggle("differs", Math.abs(places[0] - places[1]) >= NOTABLE_DIFFERENCE);
}

function fillLeeway(line, leeway = { span: [0, 0], text: "" }) {
  const band = line.querySelector(".range i");
  band.style.left = `${100 * leeway.span[0]}%`;
  band.style.right = `${100 - 100 * leeway.span[1]}%`;
  line.querySelector(".leeway").textContent = leeway.text;
  line.querySelector(".value").classList.toggle("on-bound", Boolean(leeway.bound));
}

function fillCard(rows) {
  const cells = rows.map((row) => (row ? all(".objective, .output, .parameter", row) : []));
  all(".line", card).forEach((line, i) => fillLine(line, cells.map((side) => side[i])));
  const entry = entryOf(rows[0]);
  all(".range", card).forEach((range, i) => fillLeeway(range.parentElement, entry.leeways?.[i]));
  card.querySelector(".facts").textContent = entry.facts ?? "";
  card.querySelector(".note span").textContent = entry.note ?? "";
  card.querySelector("h2 small").textContent = view.dataset.name;
  card.classList.toggle("alone", !rows[1]);
  ["--colour", "--other"].forEach((name, side) =>
    card.style.setProperty(name, rows[side]?.style.getPropertyValue("--colour") ?? ""));
  for (const button of all("button", card)) button.disabled = !entry.csv;
  message.textContent = "";
}

function mark(name, rank) {
  for (const item of inView("[data-rank]")) item.classList.toggle(name, item.dataset.rank === rank);
}

function update() {
  const rows = [chosenMenu, comparedMenu].map((menu) => rowLabelled(menu.value));
  card.hidden = !rows[0];
  if (card.hidden) return;
  fillCard(rows);
  mark("picked", rows[0].dataset.rank);
  for (const row of rowsOnShow()) {
    row.setAttribute("aria-current", row === rows[0]);
    row.querySelector(".compare").setAttribute("aria-pressed", row === rows[1]);
  }
  for (const line of inView("polyline.picked")) line.parentElement.append(line);
}

function choose(menu, label) {
  menu.value = label;
  update();
  card.scrollIntoView({ block: "nearest" });
}

function show(index) {
  for (const part of all("[data-view]")) part.classList.toggle("away", part.dataset.view !== index);
  for (const tab of all("nav button")) tab.setAttribute("aria-pressed", tab.value === index);
  view = document.querySelector(`.optima[data-view="${index}"]`);
  const labels = rowsOnShow().map((row) => row.dataset.label).sort(
    (first, second) => first.localeCompare(second, "en", { numeric: true }));
  const options = () => labels.map(
    (label) => new Option(Number(label) ? `optimum ${label}` : label, label));
  chosenMenu.replaceChildren(...options());
  comparedMenu.replaceChildren(new Option("nothing", ""), ...options());
  comparedMenu.value = ["start", "2"].find((label) => labels.indexOf(label) > 0) ?? "";
  update();
}

// Taking optima away, as the lines of `mmopt optima --csv`

const optimaInOrder = all(".optima .sortable tbody tr");
const csvOf = (rows) =>
  [JSON.parse(document.body.dataset.heading), ...rows.map((row) => entryOf(row).csv), ""].join("\n");

function download(rows, ...words) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([csvOf(rows)], { type: "text/csv" }));
  const name = [JSON.parse(document.body.dataset.name), ...words].filter(Boolean).join("-");
  link.download = `${name}.csv`;
  link.click();
}

async function copyChosen() {
  try {
    await navigator.clipboard.writeText(csvOf([rowLabelled(chosenMenu.value)]));
    message.textContent = "Copied.";
  } catch {
    message.textContent = "The browser refused to copy. Download it instead.";
  }
}

// Events

function activate(target) {
  const item = target.closest("tr[data-label], polyline");
  if (!item) return;
  if (target.matches(".compare")) {
    choose(comparedMenu, comparedMenu.value === item.dataset.label ? "" : item.dataset.label);
  } else if (item.closest("#lookup")) {
    show(item.dataset.context);
    choose(chosenMenu, item.dataset.rank);
  } else {
    choose(chosenMenu, item.dataset.label);
  }
}

// A table is one stop for Tab, however long it is. The arrow keys move within it.
function makeTabStop(row) {
  for (const other of all("tr[data-label]", row.closest("table")))
    for (const item of [other, ...all("button", other)]) item.tabIndex = other === row ? 0 : -1;
}

function onRowKey(event) {
  const row = event.currentTarget;
  const rows = all("tr[data-label]", row.closest("table"));
  const at = rows.indexOf(row);
  const next = rows[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length - 1 }[event.key]];
  const picks = event.target === row && (event.key === "Enter" || event.key === " ");
  if (next) next.focus();
  if (picks) activate(row);
  if (next || picks) event.preventDefault();
}

function on(selector, type, listener) {
  for (const item of all(selector)) item.addEventListener(type, listener);
}

on(".names th", "click", (event) => sortBy(event.currentTarget));
on("nav button", "click", (event) => show(event.currentTarget.value));
on("main", "click", (event) => activate(event.target));
on("main", "mouseover", (event) =>
  mark("hovered", event.target.closest("[data-view] [data-rank]")?.dataset.rank));
on("tr[data-label]", "keydown", onRowKey);
on("tr[data-label]", "focusin", (event) => makeTabStop(event.currentTarget));
on("#card select", "change", update);
on("#copy", "click", copyChosen);
on("#download", "click", () =>
  download([rowLabelled(chosenMenu.value)], view.dataset.name, "optimum", chosenMenu.value));
on(".download-all", "click", () => download(optimaInOrder, "optima"));
on(".unfold", "click", (event) =>
  event.target.setAttribute("aria-pressed", !document.body.classList.toggle("folded")));

for (const table of all(".sortable")) {
  const first = table.querySelector("tbody tr") ?? table.querySelector("tr[data-label]");
  if (first) makeTabStop(first);
}
show(document.querySelector("main").dataset.first);
