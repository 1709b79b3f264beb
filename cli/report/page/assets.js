// The page's data, and how an asset or an image is shown wherever it appears.

const byId = id => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);
const assets = report.assets.filter(asset => asset.accuracy);
const assetsByPath = new Map(assets.map(asset => [asset.path, asset]));

// In the order of an asset's `verdicts`, which never have the last.
const VERDICTS = [
  { name: "fits_whole", words: "fits whole", mark: "✓" },
  { name: "fits_by_streaming", words: "fits by streaming", mark: "≈" },
  { name: "cannot_fit", words: "cannot fit", mark: "✕" },
  { name: "unknown", words: "nothing could be read", mark: "?" },
  { name: "refused", words: "has an image that the device refuses", mark: "⊘" },
];
const UNKNOWN = 3, REFUSED = 4;
const ACCURACIES = {
  exact: "exact", upper_bound: "at most this", declared: "as the file declares", incomplete: "incomplete",
};
// In the order of their bits in an image's `usages`.
const USAGES = {
  color: "colour", data: "data", normal: "a normal map", cutout: "a cut-out", "opaque-color": "opaque colour",
};

// Each image counts under the first asset that uses it. `counted_bytes` is what that leaves an asset.
for (const asset of assets) {
  asset.unread_bytes = asset.texture_bytes - sumOf(asset.images, use => use.bytes);
  asset.first_images = [];
}
for (const image of report.images) {
  Object.assign(image, { refusers: [], uses: [] });
  report.assets[image.asset].first_images.push(image);
}
for (const asset of assets) {
  asset.counted_bytes = asset.geometry_bytes + asset.unread_bytes + sumOf(asset.first_images, image => image.bytes);
  for (const use of asset.images) report.images[use.image].uses.push({ asset, name: use.name });
}
for (const device of report.devices) {
  for (const number of new Set(device.refused_numbers)) report.images[number].refusers.push(device);
}

function verdictOf(asset, index) {
  const refused = asset.images.some(use => report.images[use.image].refusers.includes(report.devices[index]));
  return refused ? REFUSED : asset.verdicts[index];
}

const figures = entries => entries.map(([name, value]) =>
  element("div", {}, element("dt", {}, name), element("dd", {}, value)));

const costFigures = cost => [
  ["Total", sizeText(cost.total_bytes)],
  ["Geometry", sizeText(cost.geometry_bytes)],
  ["Textures", sizeText(cost.texture_bytes)],
  ["Least working size", sizeText(cost.least_bytes)],
];

function imageName(image) {
  const usages = Object.values(USAGES).filter((_, bit) => image.usages >> bit & 1);
  const why = usages.length > 1 ? `used as ${listText(usages)}` : "used with different alpha cutoffs";
  return element("span", {}, image.name,
    image.textures > 1 ? element("small", {}, `${image.textures} textures: ${why}`) : "",
    image.set_bytes && image.set_bytes !== image.bytes
      ? element("small", {}, `${sizeText(image.bytes)} in this asset alone, and ${sizeText(image.set_bytes)} in the set`)
      : "",
    image.refusers.length
      ? element("small", { class: "refused" },
        `${VERDICTS[REFUSED].mark} refused by ${listText(image.refusers.map(device => device.name))}`)
      : "");
}

const imageColumns = [
  { title: "Preview", show: image => image.thumbnail && picture(image.thumbnail, image.thumbnail_width, image.name) },
  textColumn("Image", image => image.name, imageName),
  sizeColumn("On the GPU", image => image.bytes),
  minor({ title: "Format", value: image => image.format.toUpperCase() }),
  minor({ ...numberColumn("Pixels", image => image.width * image.height),
    show: image => `${image.width} × ${image.height}` }),
  minor(numberColumn("Used by", image => image.users, countText)),
];

const adviceColumns = [
  sizeColumn("Saves", advice => advice.saves_bytes),
  textColumn("What to change", advice => advice.subject, advice => element("span", {},
    element("b", {}, advice.subject.split("/").pop() || "It"), " ", advice.text)),
];
const SAVED_FROM = { gpu: "GPU", file: "files", least: "least size" };

function largestPart(asset) {
  if (!asset.largest_part_bytes) return "";
  const kind = asset.largest_part_bytes === asset.largest_mesh_bytes ? "mesh" : "image";
  return element("p", {}, `Its largest part is ${asset.largest_part ? "the" : "an unnamed"} ${kind} `,
    element("b", {}, asset.largest_part), ` (${sizeText(asset.largest_part_bytes)}).`);
}

function tileNote(asset) {
  if (asset.counted_bytes === asset.total_bytes) return "";
  return element("p", { class: "note" },
    `These figures are for the asset alone. Its tile has ${sizeText(asset.counted_bytes)}, since there each ` +
    "image counts once, as the whole set loads it, under the first asset that uses it.");
}

function showDetails(asset) {
  const advice = report.advice.filter(each => each.path === asset.path);
  const changes = report.fit?.changes.filter(each => each.path === asset.path) ?? [];
  const images = asset.images.map(({ image, name, bytes }) =>
    ({ ...report.images[image], name, bytes, set_bytes: report.images[image].bytes }));
  const geometry = [["Meshes", countText(asset.meshes)], ["Triangles", countText(asset.triangles)]];
  const fromColumn = { title: "From", value: each => SAVED_FROM[each.saves_from] };
  byId("details-name").textContent = asset.path;
  byId("details").lastElementChild.replaceChildren(
    element("dl", {}, ...figures(
      [...costFigures(asset), ...asset.meshes ? geometry : [], ["Accuracy", ACCURACIES[asset.accuracy]]])),
    asset.meshes ? largestPart(asset) : "",
    tileNote(asset),
    ...asset.warnings.map(warning => element("p", { class: "fits_by_streaming" }, warning)),
    changes.length ? element("h3", {}, "In the plan") : "",
    changes.length ? table(changeColumns, changes).node : "",
    images.length ? element("h3", {}, "Images") : "",
    images.length ? table(imageColumns, images, { sortBy: "On the GPU" }).node : "",
    advice.length ? element("h3", {}, "Advice") : "",
    advice.length ? table(adviceColumns.toSpliced(1, 0, fromColumn), advice).node : "");
  byId("details").showModal();
  byId("details").scrollTop = 0;
}

function assetLink(path) {
  const asset = assetsByPath.get(path);
  return asset ? element("button", { onclick: () => showDetails(asset) }, path) : path;
}

const assetColumn = pathOf => textColumn("Asset", pathOf, row => assetLink(pathOf(row)));

function addTable(id, columns, rows, options) {
  const made = table(columns, rows, options);
  byId(id).append(made.node);
  byId(id).hidden = !rows.length;
  return made;
}
