// Where each release stands along a chart, and the labels below it.
import { factsOf } from "./data.js";

export const LETTER = 7.2; // The width of one, roughly.
const MOST_IN_EVEN_STEPS = 20;
const DATE_WIDTH = 130;

/**
 * Many releases stand at their dates, if all have one and those are in order.
 * @param {string[]} releases @param {number} left @param {number} right
 * @returns {{places: number[], labels: {x: number, text: string}[]}}
 */
export function axisOf(releases, left, right) {
  const times = releases.map((name) => Date.parse(factsOf.get(name)?.date ?? ""));
  const [first, span] = [times[0], times[times.length - 1] - times[0]];
  const isInOrder = times.every((time, at) => time >= times[Math.max(at - 1, 0)]);
  if (releases.length <= MOST_IN_EVEN_STEPS || !isInOrder || !span)
    return inEvenSteps(releases, left, right);
  const x = (/** @type {number} */ time) =>
    left + 6 + ((time - first) / span) * (right - left - 12);
  const count = Math.max(1, Math.floor((right - left) / DATE_WIDTH));
  const labels = Array.from({ length: count + 1 }, (_, at) => {
    const time = first + (span * at) / count;
    return { x: x(time), text: new Date(time).toISOString().slice(0, 10) };
  });
  return { places: times.map(x), labels };
}

/** Labels are chosen from the newest back, so that none collide. @param {string[]} releases @param {number} left @param {number} right */
function inEvenSteps(releases, left, right) {
  const step = (right - left) / releases.length;
  const places = releases.map((_, at) => left + step * (at + 0.5));
  const names = releases.map((name) => (name.length > 14 ? `…${name.slice(-13)}` : name));
  const widest = Math.max(...names.map((name) => name.length)) * LETTER;
  const every = Math.ceil((widest * (step < widest ? 1.5 : 1) + 10) / step);
  const labels = names.flatMap((text, at) =>
    (names.length - 1 - at) % every ? [] : [{ x: places[at], text }],
  );
  return { places, labels };
}
