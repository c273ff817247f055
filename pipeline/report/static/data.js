// The parts of the report, each unpacked when it is first needed.
import { byId } from "./dom.js";

/** @type {Record<string, string>} */
const packed = JSON.parse(byId("parts").textContent ?? "");

/**
 * @template Value
 * @param {(key: string) => Value} make @returns {(key: string) => Value}
 */
function remembered(make) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, make(key)).get(key);
}

/** @param {string} name */
function unpack(name) {
  const text = atob(packed[name]);
  const zipped = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) zipped[at] = text.charCodeAt(at);
  return new Response(
    new Blob([zipped]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

/**
 * @template Row
 * @param {Columns<Row>} columns @returns {Row[]}
 */
function rowsOf(columns) {
  /** @type {[string, unknown[]][]} */
  const named = Object.entries(columns);
  return named[0][1].map((_, at) => {
    /** @type {Record<string, unknown>} */
    const row = {};
    for (const [name, values] of named) row[name] = values[at];
    return /** @type {Row} */ (row);
  });
}

/** @type {Index} */
export const index = await unpack("index");
export const factsOf = new Map(index.releases.map((facts) => [facts.release, facts]));

/** The releases that lead up to one through their predecessors, and itself last. @param {ReleaseFacts} facts */
export function historyOf(facts) {
  const found = [facts];
  for (const one of found) {
    const previous = factsOf.get(one.previous_release ?? "");
    if (previous) found.push(previous);
  }
  return found.reverse();
}

/** @type {(release: string) => Promise<PackedHistory>} */
const packedHistory = remembered((release) => unpack(`history/${release}`));

export const loadRelease = remembered(async (name) => {
  /** @type {[PackedHistory, PackedDetail]} */
  const [history, detail] = await Promise.all([packedHistory(name), unpack(`detail/${name}`)]);
  const files = rowsOf(/** @type {Columns<ProjectFile>} */ ({ ...history.files, ...detail.files }));
  const externals = rowsOf(detail.externals);
  const names = [...history.files.path, ...externals.map((external) => `<${external.name}>`)];
  /** @type {Release} */
  const release = {
    ...detail,
    facts: /** @type {ReleaseFacts} */ (factsOf.get(name)),
    files,
    externals,
    names,
    edges: rowsOf(detail.edges),
    places: rowsOf(detail.places),
    companions: rowsOf(detail.companions),
    nodes: new Map(names.map((label, node) => [label, node])),
    from: names.map(() => []),
    into: names.map(() => []),
  };
  for (const edge of release.edges) {
    release.from[edge.includer].push(edge);
    release.into[edge.included].push(edge);
  }
  return release;
});

/** @param {string} older @param {string} newer @returns {Promise<Diff>} */
export const loadDiff = (older, newer) => unpack(`diff/${older}/${newer}`);

/** For each release that can be opened: its files by id, and its externals by name. */
export const histories = await Promise.all(
  index.opened.map(async (release) => {
    const { files, externals } = await packedHistory(release);
    return {
      release,
      files: new Map(rowsOf(files).map((step) => [step.file_id, step])),
      externals: new Map(rowsOf(externals).map((step) => [`<${step.name}>`, step])),
    };
  }),
);

/** The id of the file that last had each path. */
export const idOfPath = new Map(
  histories.flatMap(({ files }) =>
    [...files.values()].map((step) => /** @type {const} */ ([step.path, step.file_id])),
  ),
);
