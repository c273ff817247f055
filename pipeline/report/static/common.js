// The data, and helpers that keep text from it text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const newest = data.releases.at(-1);
const unit = newest.cost_unit;
const recent = data.releases.slice(-data.history_releases);
const headerByPath = new Map(data.headers.map((header) => [header.path, header]));

const formatter = (options) => {
  const format = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? "unknown" : format.format(value));
};
const whole = formatter({ maximumFractionDigits: 0 });
const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
const percent = formatter({ style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 });
const signedPercent = formatter({ style: "percent", maximumFractionDigits: 1, signDisplay: "always" });
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

// Plotly reads labels as a subset of HTML, and hover labels as templates too.
const plain = (text) => text.replace(/[&<>%$]/g, (letter) => `&#${letter.charCodeAt(0)};`);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fileLink(path) {
  const open = (event) => {
    event.stopPropagation();
    showDetail(path);
  };
  return element("button", { type: "button", className: "link", onclick: open }, path);
}

// A header's history, with one entry for each recent release; undefined where it did not exist.
function historyOf(header) {
  const steps = new Map(
    header.steps.map(([age, cost, changed, lines]) => [age, { cost, changed, lines }]),
  );
  return recent.map((_, position) => steps.get(recent.length - 1 - position));
}

function describeStep(step) {
  if (step.changed == null) return "nothing to compare";
  if (!step.changed) return "unchanged";
  return step.lines == null ? "changed" : `${whole(step.lines)} lines added or removed`;
}
