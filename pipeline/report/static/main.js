// Shows the view that the address holds, whenever that changes.
import { currentView, go, viewOfRelease } from "./address.js";
import { changeOf } from "./change.js";
import { showBytes, showCuts } from "./cuts.js";
import { index, loadRelease } from "./data.js";
import { byId, element, fill, notice } from "./dom.js";
import { filePage } from "./file.js";
import { counted } from "./format.js";
import { showHeaders, showHeat, showHotspots } from "./headers.js";
import { showEvidence, showFigures, showTrend } from "./overview.js";
import { connectSearch } from "./search.js";
import { directoryPage, showCycles, showDirectories } from "./structure.js";

const SECTIONS = [
  showFigures,
  showTrend,
  showBytes,
  showCuts,
  showHotspots,
  showHeat,
  showCycles,
  showDirectories,
  showHeaders,
  showEvidence,
  connectSearch,
];
const dialog = /** @type {HTMLDialogElement} */ (byId("detail"));
const picker = /** @type {HTMLSelectElement} */ (byId("release"));
const shown = { release: "", against: "", page: "" };

async function show() {
  const [view, address] = [currentView(), location.hash];
  delete document.body.dataset.ready;
  const name = index.opened.includes(view.release)
    ? view.release
    : index.opened[index.opened.length - 1];
  const release = await loadRelease(name);
  const isOtherChange = name !== shown.release || view.against !== shown.against;
  const showChange = isOtherChange && (await changeOf(release, view.against));
  if (address !== location.hash) return; // A later call shows the newer address.
  const focused = document.activeElement?.id;
  if (name !== shown.release) for (const section of SECTIONS) section(release);
  if (showChange) showChange();
  picker.value = name;
  fill(
    "not-here",
    notice(name !== view.release && `This report cannot open ${view.release}, and shows ${name}.`),
  );
  document.title = `${index.project} ${name}: includes`;
  Object.assign(shown, { release: name, against: view.against });
  showPage(release, view);
  if (focused && document.activeElement?.id !== focused)
    document.getElementById(focused)?.focus({ preventScroll: true });
  requestAnimationFrame(() => {
    document.body.dataset.ready = "true";
  });
}

/** @param {Release} release @param {View} view */
function showPage(release, view) {
  const page = view.file
    ? filePage(release, view)
    : view.from && view.to
      ? directoryPage(release, view)
      : null;
  if (!page) return dialog.close();
  fill("detail-title", page.title);
  fill("detail-release", `in ${release.facts.release}`);
  fill("detail-body", ...page.body);
  if (!dialog.open) dialog.showModal();
  if (page.title !== shown.page) {
    byId("detail-title").focus();
    dialog.scrollTop = 0;
  }
  shown.page = page.title;
}

dialog.addEventListener("close", () => {
  shown.page = "";
  const { file, from } = currentView();
  if (!dialog.open && (file || from)) go({ file: "", unit: "", from: "", to: "" });
});
picker.append(...index.opened.toReversed().map((name) => element("option", { value: name }, name)));
picker.addEventListener("change", () => go(viewOfRelease(picker.value)));
const leftOut = index.releases.length - index.opened.length;
fill(
  "left-out",
  notice(
    leftOut > 0 &&
      `Left out to keep this file small: the details of the oldest ${counted(leftOut, "release")}. They are in the trend and` +
        " in the table of releases. To explore one, make a report with doxtrend report --release.",
  ),
);
addEventListener("hashchange", show);
await show();
