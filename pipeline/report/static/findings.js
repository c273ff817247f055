// The findings of the budgets. A broken budget, one that was not judged, and a new cycle stay apart.
import { changeLink } from "./address.js";
import { index } from "./data.js";
import { element, folded, notice } from "./dom.js";
import { counted } from "./format.js";

/**
 * `path` draws the kind's sign in a chart, from its top.
 * @type {Record<FindingKind, {noun: string, sign: string, path: string, start: (rule: string) => string}>}
 */
export const FINDING_KINDS = {
  broken: {
    noun: "a broken budget",
    sign: "A triangle",
    path: "l6 10h-12z",
    start: (rule) => `It breaks ${rule}.`,
  },
  cycle: {
    noun: "a new cycle",
    sign: "A diamond",
    path: "l5 5l-5 5l-5 -5z",
    start: () => "It has a new cycle.",
  },
  unknown: {
    noun: "a budget that could not be judged",
    sign: "A hollow square",
    path: "m-4 1h8v8h-8z",
    start: (rule) => `It could not be judged by ${rule}.`,
  },
};

/** @param {ReleaseFacts} facts */
export const kindsIn = (facts) => [...new Set(facts.budget_findings.map((one) => one.kind))];

/** @param {Finding} finding */
function stateOf({ is_open: isOpen, closed_in: closedIn }) {
  if (isOpen) return "open";
  return closedIn ? `mended in ${closedIn}` : "accepted";
}

/** @param {ReleaseFacts} facts */
export const findingNotices = (facts) =>
  facts.budget_findings.map((one) =>
    notice(`${FINDING_KINDS[one.kind].start(one.rule)} ${one.message} This is ${stateOf(one)}.`),
  );

/** For each kind that some release has: its words for the legend, and the list of those releases. */
export function findingsByKind() {
  return Object.entries(FINDING_KINDS).flatMap(([kind, { noun, sign }]) => {
    const links = index.releases.toReversed().flatMap((facts) => {
      const states = facts.budget_findings.filter((one) => one.kind === kind).map(stateOf);
      const words = ` (${[...new Set(states)].join(", ")})`;
      return states.length ? [element("li", {}, changeLink(facts.release), words)] : [];
    });
    const title = `${counted(links.length, "release")} with ${noun}`;
    const list = folded(title, element("ul", { class: "releases" }, ...links));
    return links.length ? [{ legend: ` ${sign} marks ${noun}.`, list }] : [];
  });
}
