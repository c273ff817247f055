// What the modules of pipeline/report pack. Unknown is null.
type Known<T> = T | null;
type Figure = Known<number>;
type Columns<Row> = { [Name in keyof Row]: Row[Name][] };
type Child = Node | string | null | undefined | false;

interface ReleaseFacts {
  release: string;
  ordinal: number;
  previous_release: Known<string>;
  date: Known<string>;
  doxygen_version: Known<string>;
  evidence: string[];
  cost_unit: string;
  coverage: number;
  is_exact: boolean;
  files: number;
  units: number;
  includes: Figure;
  max_depth: Figure;
  cycles: Figure;
  build_cost: Figure;
  build_bytes: Figure;
  build_seconds: Figure;
  warnings: number;
  violations: Figure;
  files_in_cycles: Figure;
  scope_change: Known<string>;
  commit_bytes: Figure;
  commit: Known<string>;
  version: Known<string>;
  settings_change: Known<string>;
  is_change_unknown: Known<boolean>; // Its size, or that of its predecessor, is a lower bound.
  budget_findings: Finding[];
}

type FindingKind = "broken" | "unknown" | "cycle";

interface Finding {
  rule: string;
  message: string;
  kind: FindingKind;
  is_open: boolean;
  closed_in: Known<string>;
}

interface Index {
  project: string;
  releases: ReleaseFacts[];
  opened: string[];
  compared: string[];
  older_steps: string[]; // These cannot be opened, but their change since the one before can.
  measure: "build_bytes" | "build_cost";
  rises: { release: string; share: number }[]; // The biggest first.
}

interface FileStep {
  file_id: string;
  path: string;
  status: Known<string>;
  is_changed: Known<boolean>;
  is_code_changed: Known<boolean>;
  lines_changed: Figure;
  commits: Figure;
  rebuild_cost: Figure;
  rebuild_bytes: Figure;
  expanded_lines: Figure;
  expanded_bytes: Figure;
}

interface FileDetail {
  component: Known<string>;
  owner: Known<string>;
  is_header: boolean;
  is_unit: boolean;
  are_includes_known: boolean;
  is_exact: boolean;
  lines: Figure;
  code_bytes: Figure;
  depth: Figure;
  deepest_next: Figure;
  units: Figure;
  added_cost: Figure;
  added_bytes: Figure;
  rebuild_seconds: Figure;
  rank: Figure;
  score: Figure;
  change_rate: Figure;
  rate_of: Known<"releases" | "commits">;
  change_chance: Figure;
  cycle_id: Figure;
  cycle_closed_in: Figure; // The ordinal of the last release in which its cycle was new.
}

type ProjectFile = FileStep & FileDetail;

interface ExternalStep {
  name: string;
  units: Figure;
  added_bytes: Figure;
}

interface ExternalHeader extends ExternalStep {
  direct_includers: number;
  bytes: Figure;
}

interface Priced {
  line: Figure;
  units: Figure;
  added_cost: Figure;
  added_bytes: Figure;
}

interface Committed {
  commit: Known<string>;
  commit_subject: Known<string>;
  commit_url: Known<string>;
}

// An include came in the release `since`. Unless that is real, it only came into view there.
interface Origin extends Committed {
  since: string;
  is_real: boolean;
}

// Its ends are nodes: the files in order, then the externals.
interface Edge extends Priced {
  includer: number;
  included: number;
  origin: Figure; // Its place in `origins`. It has none if the oldest release had the include.
}

interface NamedEdge extends Priced, Committed {
  includer: string;
  included: string;
  is_external: boolean;
  came?: Origin;
}

interface Remedy {
  command: string;
  action: string;
  saved_bytes: number;
  build_bytes: Figure;
}

interface Split {
  rank: number;
  path: string;
  included: string;
  is_external: boolean;
  net_bytes: number;
  how: string;
}

interface Precompiled {
  target: string;
  units: number;
  saved_bytes: number;
  skips: { path: string; reason: string }[];
  lines: { included: string; is_external: boolean; units: number; saved_bytes: number }[];
}

type Grouping = "target" | "component" | "owner";

interface Component {
  component: string;
  level: Figure;
  files: number;
  files_changed: Figure;
  build_bytes: Figure;
  rebuild_bytes: Figure;
  cycle_id: Figure;
  top_hotspot: Known<string>;
}

interface ComponentDependency {
  from_component: string;
  to_component: string;
  includes: number;
  is_violation: boolean;
  breaks_cycle: boolean;
}

interface MatrixCell {
  count: number;
  kind: string; // These are its classes.
  view: Partial<View>;
  mark?: string;
  remark?: string;
}

interface Place {
  kind: "directory" | "unit" | Grouping;
  name: string;
  size: Figure;
  size_before: Figure; // It is 0 for what is new.
  units: number;
  rebuild_bytes: Figure;
  members: Known<string[]>; // A target, a component and an owner have these units.
}

interface Branch extends Place {
  parent?: Branch;
  children: Branch[];
}

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface Cut {
  rank: number;
  includer: string;
  included: string;
  is_external: boolean;
  line: number;
  net_bytes: number;
  is_public: boolean;
  reason: string;
  edits: { path: string; action: string; text: string }[];
  edit_count: number;
}

interface Hotspot {
  rank: number;
  path: string;
  score: Figure;
  trend: Known<string>;
  reason: string;
  owner: Known<string>;
  rate_of: "releases" | "commits";
}

// The file at `other_path` often changes with the header at `path`.
interface Companion {
  path: string;
  other_path: string;
  commits: number;
  share: number;
  is_included: boolean;
}

interface PackedHistory {
  files: Columns<FileStep>;
  externals: Columns<ExternalStep>;
}

interface PackedDetail {
  files: Columns<FileDetail>;
  externals: Columns<ExternalHeader>;
  edges: Columns<Edge>;
  hotspots: Hotspot[];
  companions: Columns<Companion>;
  origins: Origin[];
  untaken: Record<number, number[]>; // For a unit, these are the edges that only other units take.
  remedies: Remedy[];
  cuts: Cut[];
  cut_count: number;
  splits: Split[];
  precompiled: Precompiled[];
  places: Columns<Place>;
  place_measure: Known<string>;
  components: Component[];
  component_dependencies: ComponentDependency[];
  component_notes: string[];
  violations: [string, string][]; // Each has the names of its two nodes.
  findings: { severity: string; code: string; count: number; example: string }[];
  caveat: Known<string>;
  bytes_note: Known<string>;
  missing_weights: Known<string>;
  whole_bytes: Figure;
  advice_note: Known<string>;
}

interface Release
  extends Omit<PackedDetail, "files" | "externals" | "edges" | "places" | "companions"> {
  companions: Companion[];
  facts: ReleaseFacts;
  places: Place[];
  files: ProjectFile[];
  externals: ExternalHeader[];
  edges: Edge[];
  names: string[]; // Of each node. An external is in angle brackets.
  nodes: Map<string, number>;
  from: Edge[][];
  into: Edge[][];
}

interface Diff {
  lacks_many_weights: boolean;
  is_lower_bound: boolean;
  old: string;
  new: string;
  cost_unit: Known<string>;
  old_build_cost: Figure;
  new_build_cost: Figure;
  change: Figure;
  parts: Record<string, Figure>;
  old_build_bytes: Figure;
  new_build_bytes: Figure;
  bytes_change: Figure;
  bytes_parts: Record<string, Figure>;
  added_includes: NamedEdge[];
  removed_includes: NamedEdge[];
  added_externals: NamedEdge[];
  removed_externals: NamedEdge[];
  newly_taken_includes: NamedEdge[];
  newly_skipped_includes: NamedEdge[];
  grown_files: { path: string; change: number; units: number; commits: Committed[] }[];
  added_units: ({ path: string; change: number } & Committed)[];
  new_cycles: { files: string[]; added_includes: NamedEdge[] }[];
  counts: Record<string, number>;
  notes: string[];
}

type List =
  | `${"added" | "removed"}_${"includes" | "externals"}`
  | `newly_${"taken" | "skipped"}_includes`
  | "added_units"
  | "grown_files";

interface View {
  release: string;
  file: string;
  against: string;
  unit: string;
  from: string;
  to: string;
  by: string;
  inside: string;
  step: string; // "Why it changed" is about this older release.
  at: string; // The page opens at this section.
}

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child;
  sortBy?: (row: Row) => Figure | string;
  isNumber?: boolean;
  isName?: boolean;
}

interface Point {
  release: string;
  value: Figure;
  isHollow?: boolean;
  isHot?: boolean;
  mark?: string;
  findings?: FindingKind[];
  view?: Known<Partial<View>>; // A click leads here, and otherwise opens the release.
}
