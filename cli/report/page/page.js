// Fills the page's sections from its data.

function partProblem(path, part, cause) {
  return { path, cause: part && part !== path ? `${part}: ${cause}` : cause };
}

function showSummary() {
  if (report.conclusion) {
    byId("conclusion").append(
      element("b", { class: report.passed ? "fits_whole" : "cannot_fit" }, report.passed ? "Pass" : "Fail"),
      " ", report.conclusion);
  }
  byId("totals").append(...figures([...costFigures(report),
    ["Assets", countText(report.asset_count)], ["Distinct images", countText(report.image_count)]]));
  addTable("problems", [assetColumn(problem => problem.path), textColumn("Cause", problem => problem.cause)], [
    ...report.assets.filter(asset => asset.error || asset.accuracy === "incomplete").map(asset =>
      ({ path: asset.path, cause: asset.error?.replace(`${asset.path}: `, "") ?? asset.warnings.join("; ") })),
    ...report.images.filter(image => image.problem || image.no_thumbnail).map(image =>
      partProblem(report.assets[image.asset].path, image.name,
        image.problem ?? `no thumbnail: ${image.no_thumbnail}`)),
    ...report.devices.flatMap(device => device.refused ?? []).map(({ path, image, cause }) =>
      partProblem(path, image, `it ${cause}`)),
    ...report.passed_over.map(({ path, cause }) => ({ path, cause: `passed over: ${cause}` })),
  ], { pageSize: 10 });
}

function deviceCard(device) {
  const verdict = VERDICTS.find(each => each.name === device.verdict);
  const style = device.refused_images ? "refused" : verdict.name;
  const whole = device.assets.fits_whole / (assets.length || 1);
  const share = report.each ? whole : device.total_bytes / device.gpu_budget;
  return element("li", { class: device.chosen ? "chosen" : "", title: device.basis },
    element("b", {}, device.name),
    element("span", { class: style }, device.refused_images
      ? `${VERDICTS[REFUSED].mark} refuses ${counted(device.refused_images, "image")}`
      : `${verdict.mark} ${verdict.words}`),
    element("div", { class: `bar ${style}` },
      element("div", { style: `width:${Math.min(share, 1) * 100}%` })),
    element("small", {}, report.each
      ? `${countText(device.assets.fits_whole)} of ${countText(assets.length)} fit whole in ` +
        sizeText(device.gpu_budget)
      : `${sizeText(device.total_bytes)} of ${sizeText(device.gpu_budget)}`),
    device.refused_images ? element("small", {}, `by its size, it ${verdict.words}`) : "",
    device.incomplete ? element("small", { class: "cannot_fit" }, "some of it will not load") : "");
}

function showChanges({ devices, changes_device: itemised, changes, unreadable, comparable, overlapping }) {
  const changeText = bytes => (bytes < 0 ? "−" : "+") + sizeText(Math.abs(bytes));
  const say = text => byId("changes").append(element("p", {}, text));
  if (!comparable) say("The totals cannot be compared, since not all of the set could be read.");
  for (const { name, before_bytes: before, after_bytes: after } of comparable ? devices : [])
    say(`${changeText(after - before)} in all on ${name}`);
  if (changes.length && itemised !== report.device) say(`By asset, on ${itemised}:`);
  if (changes.length && overlapping)
    say("Here an image that assets share counts in each of them, but only once in all.");
  const known = change => "after_bytes" in change;
  const difference = change => change.after_bytes - change.before_bytes;
  addTable("changes", [
    textColumn("Asset or image", change => change.path, ({ path, image }) => element("span", {}, assetLink(path),
      image === undefined ? "" : element("small", {}, `${image && `${image}, `}an image that assets share`))),
    { ...numberColumn("Change", change => known(change) ? difference(change) : Infinity),
      show: change => known(change) ? changeText(difference(change)) : element("b", { class: "refused" }, "unreadable") },
    minor(sizeColumn("Before", change => change.before_bytes)),
    minor({ ...sizeColumn("After", change => change.after_bytes ?? 0),
      show: change => known(change) ? sizeText(change.after_bytes) : "" }),
  ], [...unreadable, ...changes], { pageSize: 10 });
  byId("changes").hidden = false;
}

function showTreemap() {
  treemap(byId("treemap"), assets.map(asset => ({
    name: asset.path, bytes: asset.counted_bytes, open: () => showDetails(asset),
    parts: [
      { kind: "geometry", bytes: asset.geometry_bytes }, { kind: "texture", bytes: asset.unread_bytes },
      ...asset.first_images.map(({ bytes }) => ({ kind: "texture", bytes })),
    ],
  })));
}

function showAdvice() {
  byId("advice").querySelector("h2").textContent = `Advice for ${report.device}`;
  byId("advice").append(...report.advice_totals.map((group, index) => {
    const advice = report.advice.filter(each => each.kind === group.kind && each.saves_from === group.saves_from);
    return element("details", index ? {} : { open: "" },
      element("summary", {}, element("b", {}, sizeText(group.saves_bytes)), ` ${group.text} (${countText(group.count)})`),
      table([...adviceColumns, assetColumn(each => each.path)], advice, { sortBy: "Saves", pageSize: 10 }).node);
  }));
  byId("advice").hidden = !report.advice.length;
}

function verdictColumn(device, index) {
  const show = asset => {
    const { name, words, mark } = VERDICTS[verdictOf(asset, index)];
    return element("span", { class: name, role: "img", title: words, "aria-label": words }, mark);
  };
  return { title: device.name, kind: "mark", minor: !device.chosen, value: asset => verdictOf(asset, index), show };
}

// An asset is found by its path or by an image that it uses, and an image by its name or its users.
function showTables() {
  byId("assets").querySelector(".legend").append(...VERDICTS.toSpliced(UNKNOWN, 1).map(({ name, mark, words }) =>
    element("span", {}, element("b", { class: name }, mark), ` ${words}`)));
  const assetTable = addTable("assets", [
    assetColumn(asset => asset.path),
    sizeColumn("Total", asset => asset.total_bytes),
    ...[
      sizeColumn("Geometry", asset => asset.geometry_bytes),
      sizeColumn("Textures", asset => asset.texture_bytes),
      { title: "Format", value: asset => asset.format.toUpperCase() },
      numberColumn("Meshes", asset => asset.meshes, countText),
      numberColumn("Triangles", asset => asset.triangles, countText),
    ].map(minor),
    ...report.devices.map(verdictColumn),
  ], assets, { sortBy: "Total" });
  const imageTable = addTable("images", [...imageColumns, minor(assetColumn(image => report.assets[image.asset].path))],
    report.images, { sortBy: "On the GPU", pageSize: 10 });
  const filter = document.querySelector("search input");
  filter.parentNode.hidden = !assets.length;
  filter.addEventListener("input", () => {
    const plain = text => text.normalize().toLowerCase(), wanted = plain(filter.value.trim());
    const found = (...names) => names.some(name => plain(name ?? "").includes(wanted));
    assetTable.filter(asset =>
      found(asset.path) || asset.images.some(use => found(use.name, report.images[use.image].path)));
    imageTable.filter(image => found(image.path) || image.uses.some(use => found(use.name, use.asset.path)));
  });
}

showSummary();
if (report.fit) showFit(report.fit);
if (report.timeline?.length) timelineChart(byId("timeline"), report.timeline, report.slideshow);
byId("devices").lastElementChild.append(...report.devices.map(deviceCard));
if (report.baseline) showChanges(report.baseline);
showTreemap();
showAdvice();
showTables();
