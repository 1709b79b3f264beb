// The chart of a run: wanted, resident and allowed bytes over time.

function timelineChart(section, samples) {
  const WIDTH = 1200, HEIGHT = 280, LEFT = 76, RIGHT = 30, TOP = 10, BOTTOM = 24;
  const SERIES = ["wanted", "resident", "allowed"];
  const shape = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
  const timeText = ms => ms < 1000 ? `${+ms.toPrecision(3)} ms` : `${+(ms / 1000).toPrecision(3)} s`;

  const end = samples.at(-1).ms || 1;
  const peak = Math.max(4, ...samples.flatMap(sample => SERIES.map(name => sample[name])));
  const step = 2 ** Math.ceil(Math.log2(peak / 6)), top = Math.ceil(peak / step) * step;
  const x = ms => LEFT + ms / end * (WIDTH - LEFT - RIGHT);
  const y = bytes => TOP + (1 - bytes / top) * (HEIGHT - TOP - BOTTOM);

  const svg = shape("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}` });
  for (let bytes = 0; bytes <= top; bytes += step) {
    svg.append(shape("line", { x1: x(0), x2: x(end), y1: y(bytes), y2: y(bytes) }),
      shape("text", { x: LEFT - 8, y: y(bytes) + 4, "text-anchor": "end" }, sizeText(bytes)));
  }
  const decade = 10 ** Math.floor(Math.log10(end / 10));
  const tick = decade * [1, 2, 5, 10].find(factor => end / (decade * factor) <= 10.5);
  for (let ms = 0; ms <= end; ms += tick) {
    svg.append(shape("text", { x: x(ms), y: HEIGHT - 4, "text-anchor": "middle" }, timeText(ms)));
  }
  for (const name of SERIES) {
    const steps = samples.map(sample => `H${x(sample.ms).toFixed(1)}V${y(sample[name]).toFixed(1)}`);
    svg.append(shape("path", { class: name, d: `M${x(0)} ${y(samples[0][name])}${steps.join("")}` }));
  }
  const cursor = svg.appendChild(shape("line", { class: "cursor", y1: y(0), y2: y(top) }));

  let at;
  function point(index = at) {
    const sample = samples[at = index];
    fill(cursor, { x1: x(sample.ms), x2: x(sample.ms) }, []);
    section.querySelector(".legend").replaceChildren(
      ...SERIES.map(name => element("span", { class: `key ${name}` }, `${name} ${sizeText(sample[name])}`)),
      `at ${timeText(sample.ms)}`);
  }

  fill(section.querySelector(".chart"), {
    onkeydown: event => point(moveByKey(event, at, samples.length)),
    onpointermove: event => {
      const box = svg.getBoundingClientRect(), across = (event.clientX - box.left) / box.width * WIDTH;
      point(Math.max(samples.findLastIndex(sample => x(sample.ms) <= across), 0));
    },
  }, [svg]);
  point(samples.length - 1);
  section.hidden = false;
}
