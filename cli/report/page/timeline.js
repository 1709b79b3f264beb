// The chart of a run: wanted, resident and allowed bytes over time, and where it fell short.

const timeText = ms => ms < 1000 ? `${+ms.toPrecision(3)} ms` : `${+(ms / 1000).toPrecision(3)} s`;
const peakOf = (samples, name) => Math.max(0, ...samples.map(sample => sample[name]));

// Each stretch has its start and end, and the index of its `worst` sample.
function shortStretches(samples) {
  const stretches = [];
  samples.forEach((sample, index) => {
    if (!sample.short) return;
    if (!samples[index - 1]?.short) stretches.push({ from: sample.ms, worst: index });
    const stretch = stretches.at(-1);
    stretch.to = (samples[index + 1] ?? sample).ms;
    if (sample.short > samples[stretch.worst].short) stretch.worst = index;
  });
  return stretches;
}

function lostDetail({ reduced, error, absent }) {
  const MOST_ERROR = 100; // from within a mesh's bounds, the figure has no limit
  return [
    reduced && `${counted(reduced, "mesh", "meshes")} with less detail`,
    reduced && error >= 0.05 && `an error of ${error > MOST_ERROR ? `over ${MOST_ERROR}` : error.toFixed(1)} pixels`,
    absent && `${counted(absent, "mesh", "meshes")} absent`,
  ].filter(Boolean);
}

function runStory(samples, stretches, slideshow) {
  const story = [];
  if (stretches.length) {
    const share = sumOf(stretches, ({ from, to }) => to - from) / (samples.at(-1).ms || 1);
    const short = samples.filter(sample => sample.short);
    const worst = short.find(sample => sample.short === peakOf(short, "short"));
    const lost = lostDetail(Object.fromEntries(
      ["reduced", "error", "absent"].map(name => [name, peakOf(short, name)])));
    story.push(
      `Memory was short in ${counted(stretches.length, "stretch", "stretches")}, for ` +
        `${share < 0.01 ? "under 1" : Math.round(share * 100)}% of the time.`,
      `At worst, ${sizeText(worst.short)} of the ${sizeText(worst.wanted)} wanted ` +
        (slideshow ? "could not be prepared ahead." : "was left out or reduced."));
    if (!slideshow)
      story.push(lost.length ? `The most detail lost: ${listText(lost)}.` : "Only textures lost detail.");
  } else {
    story.push("All that was wanted had room.");
  }
  if (slideshow) {
    story.push(`${countText(slideshow.warm_hits)} of ${counted(slideshow.shown, "picture")} ` +
      `${slideshow.warm_hits === 1 ? "was" : "were"} warm. The wait was ` +
      `${timeText(slideshow.first_wait_ms)} for the first, and ${timeText(slideshow.worst_wait_ms)} at worst.`);
  }
  return story.join(" ");
}

function timelineChart(section, samples, slideshow) {
  const HEIGHT = 280, LEFT = 72, RIGHT = 24, TOP = 10, BOTTOM = 24, LABEL_WIDTH = 70, KEY_STEPS = 50;
  const SERIES = ["wanted", "resident", "allowed"];
  const shape = (tag, attributes, ...children) =>
    fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

  const chart = section.querySelector(".chart"), stretches = shortStretches(samples);
  const cursor = shape("line", { class: "cursor", y1: TOP, y2: HEIGHT - BOTTOM });
  const end = samples.at(-1).ms || 1;
  const peak = Math.max(4, ...SERIES.map(name => peakOf(samples, name)));
  const step = 2 ** Math.ceil(Math.log2(peak / 6)), top = Math.ceil(peak / step) * step;
  let span, at = samples.length - 1;
  const x = ms => LEFT + ms / end * span;
  const y = bytes => TOP + (1 - bytes / top) * (HEIGHT - TOP - BOTTOM);
  const sampleAt = ms => Math.max(samples.findLastIndex(sample => sample.ms <= ms), 0);

  // At the size of the page, so that its labels keep theirs.
  function draw() {
    span = chart.clientWidth - LEFT - RIGHT;
    const svg = shape("svg", { height: HEIGHT }, ...stretches.map(({ from, to }) => shape("rect",
      { class: "short", x: x(from), width: Math.max(x(to) - x(from), 1), y: y(top), height: y(0) - y(top) })));
    for (let bytes = 0; bytes <= top; bytes += step) {
      svg.append(shape("line", { x1: x(0), x2: x(end), y1: y(bytes), y2: y(bytes) }),
        shape("text", { x: LEFT - 8, y: y(bytes) + 4, "text-anchor": "end" }, sizeText(bytes)));
    }
    const least = end * LABEL_WIDTH / Math.max(span, LABEL_WIDTH), decade = 10 ** Math.floor(Math.log10(least));
    const tick = decade * [1, 2, 5, 10].find(factor => decade * factor >= least);
    for (let ms = 0; ms <= end; ms += tick) {
      svg.append(shape("text", { x: x(ms), y: HEIGHT - 4, "text-anchor": "middle" }, timeText(ms)));
    }
    for (const name of SERIES) {
      const steps = samples.map(sample => `H${x(sample.ms).toFixed(1)}V${y(sample[name]).toFixed(1)}`);
      svg.append(shape("path", { class: name, d: `M${x(0)} ${y(samples[0][name])}${steps.join("")}` }));
    }
    svg.append(cursor);
    chart.replaceChildren(svg);
    point();
  }

  function point(index = at) {
    const sample = samples[at = index];
    fill(cursor, { x1: x(sample.ms), x2: x(sample.ms) }, []);
    section.querySelector(".legend").replaceChildren(
      ...[...SERIES, "short"].map(name =>
        element("span", { class: `key ${name}` }, `${name} ${sizeText(sample[name])}`)),
      element("span", {}, [`at ${timeText(sample.ms)}`, ...lostDetail(sample)].join(", ")));
  }

  function moved(event) {
    if (event.key === "PageDown" || event.key === "PageUp") {
      event.preventDefault();
      const worst = stretches.map(stretch => stretch.worst);
      return event.key === "PageDown" ? worst.find(index => index > at) : worst.findLast(index => index < at);
    }
    const next = moveByKey(event, at, samples.length);
    if (next === undefined || event.shiftKey || Math.abs(next - at) !== 1) return next;
    const far = sampleAt(samples[at].ms + (next - at) * end / KEY_STEPS);
    return next > at ? Math.max(far, next) : Math.min(far, next);
  }

  fill(chart, {
    onkeydown: event => point(moved(event)),
    onpointermove: event =>
      point(sampleAt((event.clientX - chart.getBoundingClientRect().left - LEFT) / span * end)),
  }, []);
  section.querySelector(".story").textContent = runStory(samples, stretches, slideshow);
  section.hidden = false;
  draw();
  addEventListener("resize", draw);
}
