"use strict";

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

function mark(view, name, rank) {
  for (const item of view.querySelectorAll("[data-rank]"))
    item.classList.toggle(name, item.dataset.rank === rank);
}

function pick(view, rank) {
  mark(view, "picked", rank);
  for (const line of view.querySelectorAll("polyline.picked")) line.parentElement.append(line);
  const cards = [...view.querySelectorAll("[data-card]")];
  for (const card of cards) card.hidden = card.dataset.card !== rank;
  for (const note of view.querySelectorAll(".unexplained"))
    note.hidden = cards.some((card) => !card.hidden);
}

const views = document.querySelectorAll(".view");
const tabs = document.querySelectorAll("nav button");

function show(index) {
  views.forEach((view, i) => { view.hidden = i !== index; });
  tabs.forEach((tab, i) => tab.setAttribute("aria-pressed", i === index));
}

for (const heading of document.querySelectorAll(".names th"))
  heading.addEventListener("click", () => sortBy(heading));
tabs.forEach((tab, index) => tab.addEventListener("click", () => show(index)));
for (const view of views) {
  const rankAt = (event) => event.target.closest("[data-rank]")?.dataset.rank;
  view.addEventListener("mouseover", (event) => mark(view, "hovered", rankAt(event)));
  view.addEventListener("click", (event) => Number(rankAt(event)) && pick(view, rankAt(event)));
  pick(view, "1");
}
show(0);
