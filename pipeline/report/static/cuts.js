// The includes to cut.
import { fileLink } from "./address.js";
import { commandFor } from "./commands.js";
import { element, fill, folded, hint } from "./dom.js";
import { counted, includedName, shortName, whole, withShare } from "./format.js";

const FIRST_CUTS = 3;

/** @param {Release} release @param {Cut} cut */
export function patchCommand(release, cut) {
  const words = ["cuts", "--patch", ".", "--rank", String(cut.rank)];
  const { commit, release: name } = release.facts;
  const revision = commit ? `commit ${commit.slice(0, 10)}` : name;
  return element(
    "div",
    {},
    hint(`This prints the patch. Run it in a checkout of ${revision}.`),
    commandFor(release, ...words),
    proof("To prove it with your compiler", release, ...words),
  );
}

/** @param {string} title @param {Release} release @param {string[]} words */
export const proof = (title, release, ...words) =>
  folded(
    title,
    hint("In place of build, name the folder that has compile_commands.json."),
    commandFor(release, ...words, "--verify", "--compile-commands", "build"),
  );

/** @param {Release} release @param {Cut[]} cuts */
export function cutList(release, cuts) {
  const { facts } = release;
  /** @param {Cut} cut */
  function item(cut) {
    const edits = cut.edits.map(({ path, action, text }) =>
      element(
        "li",
        {},
        fileLink(path),
        " ",
        element(
          "code",
          { class: action === "remove" ? "removed" : "added" },
          `${action === "remove" ? "−" : "+"} ${text}`,
        ),
      ),
    );
    const rest = cut.edit_count - edits.length;
    return element(
      "li",
      { value: cut.rank },
      element(
        "strong",
        {},
        withShare(cut.net_bytes, release.missing_weights ? null : facts.build_bytes),
      ),
      " Cut ",
      fileLink(includedName(cut), shortName(includedName(cut))),
      " from ",
      fileLink(cut.includer),
      `, line ${cut.line}. `,
      cut.is_public && element("span", { class: "badge" }, "public header"),
      hint(cut.reason),
      folded(
        `${counted(cut.edit_count, "edit")}, and the command for the patch`,
        element("ul", {}, ...edits),
        rest > 0 && hint(`And ${whole(rest)} more.`),
        patchCommand(release, cut),
      ),
    );
  }
  return element("ol", { class: "cuts" }, ...cuts.map(item));
}

/** @param {Release} release */
export function showCuts(release) {
  const { cuts, cut_count: count, advice_note: note } = release;
  const rest = cuts.slice(FIRST_CUTS);
  fill(
    "cuts",
    cuts.length ? cutList(release, cuts.slice(0, FIRST_CUTS)) : hint("No cut is known."),
    rest.length > 0 &&
      folded(
        `${counted(rest.length, "more cut")}${count > cuts.length ? `, of ${whole(count)} in all` : ""}`,
        cutList(release, rest),
      ),
    note && hint(note),
  );
}
