// The treemap: a tile for each asset, divided into its geometry and its textures.

// Lays out items with `bytes`, largest first, in strips along the shorter side. A strip grows while
// that makes its tiles squarer. Boxes are in percent of the whole.
function squarify(items, width, height) {
  const scale = width * height / sumOf(items, item => item.bytes);
  const areas = items.map(item => item.bytes * scale);
  const boxes = [];
  let x = 0, y = 0;
  while (boxes.length < areas.length) {
    const upright = width - x >= height - y;
    const side = upright ? height - y : width - x;
    const first = boxes.length;
    let end = first, sum = 0, best = Infinity, largest = 0, smallest = Infinity;
    for (; end < areas.length; end++) {
      const square = ((sum + areas[end]) / side) ** 2;
      largest = Math.max(largest, areas[end]);
      smallest = Math.min(smallest, areas[end]);
      const worst = Math.max(largest / square, square / smallest);
      if (worst > best) break;
      best = worst;
      sum += areas[end];
    }
    const thickness = sum / side;
    let along = 0;
    for (const area of areas.slice(first, end)) {
      const length = area / thickness;
      boxes.push(upright ? [x, y + along, thickness, length] : [x + along, y, length, thickness]);
      along += length;
    }
    if (upright) x += thickness;
    else y += thickness;
  }
  return boxes.map(([left, top, across, down]) => ({
    across, down,
    style: `left:${100 * left / width}%;top:${100 * top / height}%;` +
      `width:${100 * across / width}%;height:${100 * down / height}%`,
  }));
}

// Each item has a `name`, `bytes`, `parts` with a `kind` and `bytes`, and an `open` function.
function treemap(section, items) {
  const MOST_TILES = 200, LEAST_AREA = 250, MOST_PARTS = 40;
  const map = section.querySelector(".map"), back = section.querySelector(".back");
  items = items.filter(item => item.bytes > 0).sort((a, b) => b.bytes - a.bytes);
  section.hidden = !items.length;
  // A tile keeps its button from one layout to the next, and with it the focus.
  const buttons = new Map();
  let first = 0;

  // Those that would be specks become one tile, which opens as a map of its own.
  function visibleItems() {
    const rest = items.slice(first);
    const total = sumOf(rest, item => item.bytes);
    const least = total * LEAST_AREA / (map.clientWidth * map.clientHeight);
    const large = rest.filter(item => item.bytes >= least).length;
    const shown = rest.splice(0, Math.min(large || MOST_TILES, MOST_TILES));
    if (rest.length < 2) return shown.concat(rest);
    const bytes = sumOf(rest, item => item.bytes);
    return [...shown, {
      name: `${countText(rest.length)} smaller assets`, bytes, parts: [{ kind: "rest", bytes }], key: "rest",
      open: () => zoom(first + shown.length),
    }].sort((a, b) => b.bytes - a.bytes);
  }

  function tile(item, box) {
    const parts = item.parts.filter(part => part.bytes > 0).sort((a, b) => b.bytes - a.bytes);
    const label = `${item.name}, ${sizeText(item.bytes)}`;
    const key = item.key ?? item, button = buttons.get(key) ?? element("button");
    buttons.set(key, button);
    fill(button, { class: parts[0].kind, style: box.style, title: label, "aria-label": label, tabindex: -1 }, []);
    button.onclick = item.open;
    button.replaceChildren();
    if (parts.length > MOST_PARTS) {
      const bytes = sumOf(parts.splice(MOST_PARTS), part => part.bytes);
      parts.push({ kind: "texture", bytes });
    }
    if (parts.length > 1) {
      button.append(...squarify(parts, box.across, box.down).map((inner, index) =>
        element("i", { class: parts[index].kind, style: inner.style })));
    }
    if (box.across > 48 && box.down > 22) {
      const size = box.down > 40 ? `\n${sizeText(item.bytes)}` : "";
      button.append(element("span", {}, item.name.split("/").pop() + size));
    }
    return button;
  }

  function draw() {
    const shown = visibleItems();
    const boxes = squarify(shown, map.clientWidth, map.clientHeight);
    const current = map.querySelector("[tabindex='0']"), focused = current === document.activeElement;
    map.replaceChildren(...shown.map((item, index) => tile(item, boxes[index])));
    const next = [current, current && buttons.get("rest"), map.firstChild].find(each => each?.isConnected);
    next.tabIndex = 0;
    if (focused) next.focus({ preventScroll: true });
    back.hidden = !first;
  }

  function zoom(to) {
    first = to;
    draw();
    map.firstChild.focus();
  }

  back.addEventListener("click", () => zoom(0));
  map.addEventListener("keydown", event => {
    const tiles = [...map.children];
    tiles[moveByKey(event, tiles.indexOf(event.target), tiles.length)]?.focus();
  });
  map.addEventListener("focusin", event => {
    for (const each of map.children) each.tabIndex = each === event.target ? 0 : -1;
  });
  if (items.length) {
    draw();
    addEventListener("resize", draw);
  }
}
