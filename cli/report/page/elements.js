// Building blocks. Names from users' files only ever become text nodes and attribute values.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

const element = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const countText = count => count.toLocaleString("en");

const counted = (count, one, many = `${one}s`) => `${countText(count)} ${count === 1 ? one : many}`;
const listText = words => new Intl.ListFormat("en-GB").format(words);
const sumOf = (items, value) => items.reduce((sum, item) => sum + value(item), 0);

function sizeText(bytes) {
  let unit = 0;
  for (; bytes >= 1023.95; unit++) bytes /= 1024;
  return unit ? `${bytes.toFixed(1)} ${"KMGTPE"[unit - 1]}iB` : `${Math.round(bytes)} B`;
}

// A column has a title, a `value` to sort by, and perhaps a `show` for its cell and a `kind` for its
// style. A `minor` one is left out of a narrow page. Rows are drawn a page at a time, so any number
// of them stays quick.
function table(columns, rows, { sortBy, pageSize = 25 } = {}) {
  const styleOf = column => ({ class: `${column.kind ?? ""} ${column.minor ? "minor" : ""}` });
  const body = element("tbody");
  const more = element("button", { class: "more", onclick: showMore });
  const none = element("p", { class: "note", role: "status" });
  const headings = columns.map((column, index) =>
    element("th", { ...styleOf(column), scope: "col" },
      column.value ? element("button", { onclick: () => sort(index) }, column.title) : column.title));
  let keep = () => true;
  let kept = rows;

  function addPage(size) {
    for (const row of kept.slice(body.rows.length, body.rows.length + size)) {
      body.append(element("tr", {}, ...columns.map(column =>
        element("td", styleOf(column), (column.show ?? column.value)(row) ?? ""))));
    }
    more.hidden = body.rows.length === kept.length;
    more.textContent = `Show more (${countText(kept.length - body.rows.length)} left)`;
  }

  // When the button goes, the first of the new rows takes the focus.
  function showMore() {
    const first = body.rows.length;
    addPage(100);
    if (more.hidden) fill(body.rows[first], { tabindex: -1 }, []).focus();
  }

  function redraw() {
    kept = rows.filter(keep);
    none.textContent = kept.length || !rows.length ? "" : "No match.";
    body.replaceChildren();
    addPage(pageSize);
  }

  function sort(index) {
    const { value, kind } = columns[index];
    const was = headings[index].getAttribute("aria-sort");
    const descending = was ? was === "ascending" : kind === "number" || kind === "mark";
    headings.forEach(heading => heading.removeAttribute("aria-sort"));
    headings[index].setAttribute("aria-sort", descending ? "descending" : "ascending");
    rows = rows.map(row => [value(row), row])
      .sort(([a], [b]) => ((a > b) - (a < b)) * (descending ? -1 : 1))
      .map(([, row]) => row);
    redraw();
  }

  if (sortBy) sort(columns.findIndex(column => column.title === sortBy));
  else redraw();
  const grid = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), body);
  return {
    node: element("div", {}, element("div", { class: "scroll" }, grid), none, more),
    filter(test) {
      keep = test;
      redraw();
    },
  };
}

const textColumn = (title, value, show) => ({ title, value, show, kind: "text" });
const numberColumn = (title, value, format) =>
  ({ title, value, show: row => format(value(row)), kind: "number" });
const sizeColumn = (title, value) => numberColumn(title, value, sizeText);
const minor = column => ({ ...column, minor: true });

// `pixels` is RGBA in base64.
function picture(pixels, width, label) {
  const data = new ImageData(Uint8ClampedArray.from(atob(pixels), byte => byte.charCodeAt(0)), width);
  const canvas = element("canvas", { width, height: data.height, role: "img", "aria-label": label });
  canvas.getContext("2d").putImageData(data, 0, 0);
  return canvas;
}

// How far an arrow, Home or End key moves through `count` things from `at`; undefined for others.
function moveByKey(event, at, count) {
  const steps = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -count, End: count };
  if (!(event.key in steps)) return undefined;
  event.preventDefault();
  return Math.min(Math.max(at + steps[event.key], 0), count - 1);
}
