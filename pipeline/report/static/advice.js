// What would help most: compiling together, precompiling, splitting and cutting, side by side.
import { commandFor, HOME_HINT } from "./commands.js";
import { patchCommand, proof } from "./cuts.js";
import { element, fill, folded, hint } from "./dom.js";
import { bytes, counted, includedName, withShare } from "./format.js";
import { figures, paths, prose, table } from "./table.js";

/** @type {Record<string, {none: string, trust: string, more: (release: Release) => Child[]}>} */
const KINDS = {
  unity: {
    none: "No sources are known to be worth compiling together.",
    trust:
      "With CMake, the command doxtrend speedup BUILD_DIR proves and times this with your own build, and writes the file that turns it on. It needs no edit of the code.",
    more: (release) => [commandFor(release, "unity")],
  },
  precompile: {
    none: "Nothing is known to be worth precompiling.",
    trust: "The time falls by less than the bytes.",
    more: (release) => [
      commandFor(release, "precompile", "--format", "cmake"),
      proof("To measure it with your compiler", release, "precompile"),
      folded(
        "The headers of each target",
        ...release.precompiled.flatMap((t) => target(release, t)),
      ),
    ],
  },
  splits: {
    none: "No header is known to be worth splitting.",
    trust: "You move the code by hand, and no compiler has tried that.",
    more: (release) => [
      commandFor(release, "splits"),
      folded(counted(release.splits.length, "split"), splitTable(release.splits)),
    ],
  },
  cuts: {
    none: "No include is known to be worth cutting.",
    trust: "A cut is unproved until your compiler has tried it.",
    more: (release) => [patchCommand(release, release.cuts[0])],
  },
};

/** @param {Release} release @param {Precompiled} one */
function target(release, one) {
  const saving = withShare(one.saved_bytes, release.whole_bytes);
  return [
    element("h4", {}, `${one.target}, with ${counted(one.units, "unit")}: ${saving}`),
    table(`What ${one.target} should precompile`, one.lines, [
      paths("Header", includedName),
      figures("Saves", (line) => line.saved_bytes, bytes),
    ]),
    one.skips.length > 0 &&
      table(`The sources of ${one.target} that do without it`, one.skips, [
        paths("Does without it", (skip) => skip.path),
        prose("Why", (skip) => skip.reason),
      ]),
    commandFor(release, "precompile", "--format", "header", "--target", one.target),
  ];
}

/** @param {Split[]} splits */
export const splitTable = (splits) =>
  table("Splits", splits, [
    paths("Header", (split) => split.path),
    paths("Loses", includedName),
    figures("Saves", (split) => split.net_bytes, bytes),
    prose("How", (split) => split.how),
  ]);

/**
 * A kind of advice that KINDS does not know shows only its command.
 * @param {Release} release @param {string} command
 */
function details(release, command) {
  const kind = KINDS[command];
  if (!kind) return [commandFor(release, command)];
  return [hint(kind.trust), ...kind.more(release)];
}

/** @param {Release} release */
export function showAdvice(release) {
  const { remedies, advice_note: note } = release;
  if (!remedies.length) return fill("advice", hint(note ?? "No advice is known for this release."));
  const cards = remedies.map(({ command, action, saved_bytes: saved, build_bytes: all }) =>
    element(
      "div",
      { class: "remedy" },
      element("strong", {}, `Saves ${withShare(saved, all)}`),
      element("h3", {}, action),
      ...details(release, command),
    ),
  );
  const lacking = Object.entries(KINDS).filter(
    ([name]) => !remedies.some((r) => r.command === name),
  );
  fill(
    "advice",
    element("div", { class: "remedies" }, ...cards),
    hint(
      "Bytes are a model of what the compiler reads, and not a measured time. They hold for the one",
      " configuration that doxtrend read, and the savings overlap.",
      HOME_HINT,
      ...lacking.map(([, kind]) => ` ${kind.none}`),
    ),
    note && hint(note),
  );
}
