// The plan of --fit.

function changeText(change) {
  const notes = [
    change.usage && change.subject && `used as ${USAGES[change.usage]}`,
    change.usage && change.users > 1 && `shared by ${counted(change.users, "asset")}`,
  ].filter(Boolean);
  return element("span", {},
    element("b", {}, change.subject.split("/").pop() || "It"), " ", change.text,
    notes.length ? element("small", {}, notes.join(", ")) : "");
}

const changeColumns = [
  sizeColumn("Saves", change => change.saves_bytes),
  textColumn("Change", change => change.subject, changeText),
  minor(numberColumn("Share of the loss", change => change.loss_percent,
    percent => percent < 0.05 ? "under 0.1%" : `${percent.toFixed(1)}%`)),
];

function comparison(change) {
  const side = (name, patch) => element("div", {},
    picture(patch.pixels, patch.width, `${change.subject || change.path}, ${name}`), element("small", {}, name));
  return element("figure", {}, side("before", change.before_patch), side("after", change.after_patch),
    element("figcaption", {}, changeText(change), element("small", {}, change.path)));
}

function showFit(fit) {
  const section = byId("fit"), compared = fit.changes.filter(change => change.before_patch);
  section.querySelector("h2").textContent = `${fit.fits ? "The plan" : "The floor"} for ${report.device}`;
  section.querySelector("dl").append(...figures([
    ["Before", sizeText(fit.before_bytes)], ["After", sizeText(fit.total_bytes)],
    [report.each ? "Budget for each asset" : "Budget", sizeText(report.budget_bytes)],
    ...fit.totals.filter(total => total.count).map(total =>
      [`Saved ${total.text} (${countText(total.count)})`, sizeText(total.saves_bytes)]),
  ]));
  section.querySelector(".differs").hidden = fit.before_bytes === report.total_bytes;
  section.querySelector(".shares").hidden = !report.each;
  section.querySelector(".pairs").append(...compared.map(comparison));
  section.querySelector(".pairs").parentNode.hidden = !compared.length;
  addTable("fit", [...changeColumns, assetColumn(change => change.path)], fit.changes,
    { sortBy: "Share of the loss", pageSize: 10 });
}
