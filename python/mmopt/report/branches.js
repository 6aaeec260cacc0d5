// The branches over the contexts. branches.py gives the numbers.

const PANEL = { width: 220, height: 118, left: 58, right: 12, top: 6, bottom: 18 };
const PLAN = { width: 560, height: 250, left: 62, right: 22, top: 16, bottom: 38 };
const LINE_PLAN_HEIGHT = 90; // with one variable
const MOST_NUMBERED = [20, 80]; // dots of a plan over one or two variables, for each to hold a number
const MOST_KEYS = 7;
const NEGLIGIBLE = 1e-4; // a tick this near to 0, as a share of the span, reads 0
const SHADES = [[143, 199, 232], [31, 111, 208], [40, 22, 90]]; // from a low level to a high one
const [FAINT, ALARM] = ["#8d99a8", "#d23434"];

const branchSection = document.getElementById("branches");
const branchData = JSON.parse(branchSection?.dataset.branches ?? "null");
const branchColour = (branch) => branchData.colours[branch - 1] ?? FAINT;
const distinct = (values) => [...new Set(values)].sort((first, second) => first - second);
const withUnit = ({ name, unit }) => (unit ? `${name} [${unit}]` : name);

function shortNumber(value, digits = 3) {
  const near = Number(value.toPrecision(digits));
  return near && (Math.abs(near) < 1e-3 || Math.abs(near) >= 1e6) ? near.toExponential() : `${near}`;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(parent, tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  parent.append(made);
  return made;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = String(keyOf(item));
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return [...groups.values()];
}

// Maps the values' range, which spans at least `least`, onto the pixels from `from` to `to`.
function scaleOf(values, from, to, { log = false, least = 0 } = {}) {
  const warp = log ? Math.log : Number;
  const ends = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), values[0] ?? 0));
  const middle = (warp(ends[0]) + warp(ends[1])) / 2;
  const span = Math.max(warp(ends[1]) - warp(ends[0]), least);
  const place = (value) => Number(((from + to) / 2 + ((warp(value) - middle) / (span || 1)) * (to - from)).toFixed(1));
  return Object.assign(place, { ends, linearSpan: log ? 0 : span });
}

// With as many digits as tell the ticks apart.
function tickTexts(exact, size = 0) {
  const ticks = exact.map((each) => (Math.abs(each) < NEGLIGIBLE * size ? 0 : each));
  let digits = 3;
  while (digits < 6 && new Set(ticks.map((each) => shortNumber(each, digits))).size < ticks.length) digits++;
  return ticks.map((each) => shortNumber(each, digits));
}

function frame(box, label, x, xTicks, y, yTicks, yLabels = []) {
  const svg = shape(document.createDocumentFragment(), "svg",
    { viewBox: `0 0 ${box.width} ${box.height}`, role: "img", "aria-label": label });
  const spaced = (ticks, scale, gap) => ticks.reduce(
    (kept, each) => (kept.some((other) => Math.abs(scale(other) - scale(each)) < gap) ? kept : [...kept, each]), []);
  [xTicks, yTicks] = [spaced(xTicks, x, 44), spaced(yTicks, y, 12)];
  tickTexts(xTicks).forEach((text, i) =>
    shape(svg, "text", { x: x(xTicks[i]), y: box.height - box.bottom + (box === PANEL ? 14 : 22) }, text));
  tickTexts(yTicks, y.linearSpan).forEach((text, i) => {
    shape(svg, "path", { class: "rule", d: `M${box.left} ${y(yTicks[i])}H${box.width - box.right}` });
    shape(svg, "text", { class: "left", x: box.left - (box === PANEL ? 6 : 16), y: y(yTicks[i]) + 3 },
      yLabels[yTicks[i]] ?? text);
  });
  return svg;
}

function markCheck(svg, x, y, coarse) {
  shape(svg, "path", coarse
    ? { class: "check coarse", d: `M${x - 4} ${y - 4}l8 8m0 -8l-8 8`, stroke: ALARM }
    : { class: "check", d: `M${x} ${y - 3}l3 3l-3 3l-3 -3z`, stroke: FAINT });
}

// What is on show: a map, a branch or with 0 all, the variable along the panels, and the next one.
function selection() {
  const map = branchData.maps[document.getElementById("branch-map").value];
  const branch = Number(document.getElementById("branch-shown").value);
  const along = Number(document.getElementById("branch-along").value);
  const across = map.variables.length > 1 ? Number(along === 0) : null;
  const wanted = (each) => !branch || each.branch === branch;
  const entries = map.entries.filter(wanted).map((each) => ({ ...each, at: map.contexts[each.context].at }));
  const levels = (k) => distinct(map.contexts.map((each) => each.at[k]));
  return { map, branch, along, across, entries, checks: map.checks.filter(wanted), levels };
}

function shadeOf(levels, value) {
  const at = ((value - levels[0]) / (levels.at(-1) - levels[0])) * (SHADES.length - 1);
  const low = Math.min(Math.floor(at), SHADES.length - 2);
  return `rgb(${SHADES[low].map((part, i) => Math.round(part + (at - low) * (SHADES[low + 1][i] - part)))})`;
}

// A series is a branch with the other variables held. A context that lacks the branch breaks it.
function seriesOf({ map, branch, along, across, entries, levels }) {
  const others = (at) => at.filter((_, k) => k !== along);
  const byPlace = (first, second) => first.at[along] - second.at[along];
  const rows = groupBy(map.contexts, (each) => others(each.at));
  const scattered = 2 * rows.length > map.contexts.length; // two that share a row do so by chance
  const steps = new Map(rows.flatMap((row) => row.sort(byPlace).map((each, step) => [each, scattered ? NaN : step])));
  const shades = branch && across !== null ? levels(across) : null;
  return groupBy(entries, (each) => [each.branch, ...others(each.at)]).reverse().map((row) => ({
    colour: shades ? shadeOf(shades, row[0].at[across]) : branchColour(row[0].branch),
    entries: row.sort(byPlace).map((each) => ({ ...each, step: steps.get(map.contexts[each.context]) })),
  }));
}

function drawPanel(shown, series, panel, column) {
  const checks = column === 0 ? shown.checks.filter((each) => each.objective !== null) : [];
  const values = [...shown.entries.map((each) => each.values[column]), ...checks.map((each) => each.objective)]
    .filter((each) => each !== null);
  const band = panel.margin === undefined ? [] : [-panel.margin, panel.margin];
  const x = scaleOf(shown.levels(shown.along), PANEL.left + 4, PANEL.width - PANEL.right);
  const y = scaleOf([...values, ...band], PANEL.height - PANEL.bottom - 4, PANEL.top + 4, panel);
  const svg = frame(PANEL, panel.name, x, x.ends, y, band.length ? [0, ...y.ends] : y.ends, panel.labels);
  if (band.length)
    shape(svg, "path", { class: "band", d: `M${PANEL.left} ${y(band[0])}H${PANEL.width - PANEL.right}V${y(band[1])}H${PANEL.left}z` });
  for (const check of checks) markCheck(svg, x(check.at[shown.along]), y(check.objective), check.coarse);
  for (const { colour, entries } of series) {
    const known = entries.filter((each) => each.values[column] !== null);
    const points = known.map((each) => `${x(each.at[shown.along])} ${y(each.values[column])}`);
    const joined = points.map((point, i) => (i && known[i].step === known[i - 1].step + 1 ? "L" : "M") + point);
    shape(svg, "path", { class: "series", stroke: colour, d: joined.join("") });
    shape(svg, "path", { class: "dots", stroke: colour, d: points.map((point) => `M${point}h0`).join("") });
  }
  const caption = element("figcaption", { title: panel.name }, panel.name, " ", element("small", {}, panel.unit ?? ""));
  return element("figure", {}, caption, svg);
}

// The contexts over two variables, each with its best branch. Further variables lie behind.
function drawPlan({ map, branch, along, across, entries, checks, levels }) {
  const box = across === null ? { ...PLAN, height: LINE_PLAN_HEIGHT } : PLAN;
  const rows = across === null ? [] : levels(across);
  const x = scaleOf(levels(along), box.left, box.width - box.right);
  const y = scaleOf(rows, box.height - box.bottom - 4, box.top + 14);
  const pointOf = ({ at }) => [x(at[along]), y(at[across] ?? 0)];
  const svg = frame(box, "The best branch of each context", x, levels(along), y, rows);
  shape(svg, "text", { x: box.width / 2, y: box.height - 3 }, withUnit(map.variables[along]));
  if (across !== null) shape(svg, "text", { class: "title", x: 0, y: 11 }, withUnit(map.variables[across]));
  const groups = groupBy(map.contexts, pointOf);
  const numbered = groups.length <= MOST_NUMBERED[Number(across !== null)];
  const radius = numbered ? 9 : 3;
  const present = new Set(entries.map((each) => map.contexts[each.context]));
  for (const group of groups) {
    const [cx, cy] = pointOf(group[0]);
    const bests = distinct(group.map((each) => each.best ?? 0));
    bests.forEach((best, i) => {
      const own = group.filter((each) => (each.best ?? 0) === best);
      const lacking = !own.some((each) => present.has(each)) && (branch || !best);
      const dot = shape(svg, "g", { class: lacking ? "place lacking" : "place", color: branchColour(best),
        transform: `translate(${cx + 1.6 * radius * (i - (bests.length - 1) / 2)} ${cy})` });
      shape(shape(dot, "circle", { r: radius }), "title", {}, own.map((each) => each.name).join("\n"));
      if (numbered) shape(dot, "text", { y: 3.5 }, best || "–");
    });
  }
  for (const group of groupBy(checks, pointOf)) markCheck(svg, ...pointOf(group[0]), group.some((each) => each.coarse));
  return svg;
}

function keyOf({ map, branch, across, levels }) {
  const item = (colour, text) => {
    const swatch = element("i", {});
    swatch.style.setProperty("--colour", colour);
    return element("li", {}, swatch, text);
  };
  if (!branch || across === null)
    return (branch ? [branch] : map.branches).map((each) => item(branchColour(each), `branch ${each}`));
  const shades = levels(across);
  const named = shades.filter((_, i) => i % Math.ceil(shades.length / MOST_KEYS) === 0);
  return [element("li", {}, `Branch ${branch}, by ${withUnit(map.variables[across])}:`),
    ...tickTexts(named).map((text, i) => item(shadeOf(shades, named[i]), text))];
}

function drawBranches() {
  const shown = selection();
  const { results, parameters, variables } = shown.map;
  const series = seriesOf(shown);
  const fill = (selector, children) => branchSection.querySelector(selector).replaceChildren(...children);
  fill(".plan", [drawPlan(shown)]);
  fill(".key", keyOf(shown));
  fill(".along", [withUnit(variables[shown.along])]);
  fill(".panels.of-results", results.map((each, i) => drawPanel(shown, series, each, i)));
  fill(".panels.of-parameters", parameters.map((each, i) => drawPanel(shown, series, each, results.length + i)));
}

function showMap() {
  const index = Number(document.getElementById("branch-map").value);
  const map = branchData.maps[index];
  const offer = (id, options, chosen) => {
    const menu = document.getElementById(id);
    menu.replaceChildren(...options.map(([text, value]) => new Option(text, value, false, value === chosen)));
    menu.parentElement.hidden = options.length < 2;
  };
  // Over several variables, all branches at once would be a tangle.
  const single = map.branches.map((each) => [`branch ${each}`, each]);
  offer("branch-shown", single.length > 1 ? [["all branches", 0], ...single] : single,
    map.variables.length > 1 ? map.branches[0] : 0);
  const counts = map.variables.map((_, k) => distinct(map.contexts.map((each) => each.at[k])).length);
  offer("branch-along", map.variables.map((each, k) => [each.name, k]), counts.indexOf(Math.max(...counts)));
  all(".summary", branchSection).forEach((each, i) => each.classList.toggle("away", i !== index));
  drawBranches();
}

if (branchSection) {
  on("#branch-map", "change", showMap);
  on("#branch-shown, #branch-along", "change", drawBranches);
  showMap();
}
