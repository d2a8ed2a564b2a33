// What each table of a page must hold, going by the JSON report alone.

/**
 * @typedef {object} ShownRow
 * @property {string} name
 * @property {string} figures the text of all its cells of figures
 * @property {number | null} x where its point is plotted, in percent of the plot's width
 *
 * @typedef {object} ShownTable
 * @property {string} section the anchor of the title above it
 * @property {boolean} isLive whether it is about a replica under live load
 * @property {string} title its caption, and then its first column's title, as "Waits/wait event"
 * @property {string} heading the titles of its other columns
 * @property {ShownRow[]} rows
 *
 * @typedef {object} ExpectedRow
 * @property {string} name what its name must contain
 * @property {(number | null)[]} figures in the order shown; those that are null are not shown
 * @property {number | null} [plotted]
 *
 * @typedef {(table: ShownTable, json: any) => ExpectedRow[]} Expectation
 */

/** @param {[number, number] | null} ci */
const halfWidth = (ci) => (ci ? (ci[1] - ci[0]) / 2 : null);

/** @type {(change: any, row?: {figures: string}) => (number | null)[]} */
export const ratio = ({ change_pct, ci_pct }, row) =>
  row?.figures.includes("very wide") ? [change_pct] : [change_pct, ...(ci_pct ?? [])];

/** @type {Record<string, number>} */
const MICROSECONDS = { us: 1, ms: 1e3, s: 1e6 };

/**
 * Times in the unit that a text names. Other figures stay as they are.
 * @param {string} text
 * @param {string} unit that of the values
 * @param {(number | null)[]} values
 */
function inUnitOf(text, unit, values) {
  const shown = MICROSECONDS[/\b(us|ms|s)\b/.exec(text)?.[1]];
  return values.map((value) => value && value * (MICROSECONDS[unit] / shown || 1));
}

/** @type {(table: ShownTable, row: any, name?: string) => ExpectedRow} */
export function costRow({ heading }, row, name = row.name) {
  const of = (/** @type {string} */ key) => row[`${key}_us`] ?? row[`${key}_cost`] ?? null;
  const costs = inUnitOf(heading, "us", [of("base"), of("new"), of("delta"), halfWidth(of("ci"))]);
  const points = heading.includes("of tps") ? [row.tps_pct, halfWidth(row.tps_ci_pct)] : [];
  return { name, figures: [...costs, ...points], plotted: of("delta") };
}

/** @type {(table: ShownTable, row: any) => ExpectedRow} */
export function shareRow({ heading }, row) {
  const cost = heading.includes("/tx") ? inUnitOf(heading, "us", [row.self_us]) : [];
  const figures = [...cost, row.self_pct, halfWidth(row.ci_pct)];
  return { name: row.name, figures, plotted: row.self_pct };
}

/** @type {(key: string) => Expectation} */
const costs = (key) => (table, comparison) => comparison[key].map((row) => costRow(table, row));

/** @type {(key: string) => Expectation} */
const latencies = (key) => (table, comparison) =>
  comparison.latency_ms[key].map((row, i) => ({
    name: row.name.slice(0, 20),
    figures: [
      ...inUnitOf(table.rows[i].figures, "ms", [row.base, row.new]),
      ...ratio(row, table.rows[i]),
    ],
    plotted: row.change_pct,
  }));

/** @type {Record<string, number>} */
const BYTES = { bytes: 1, kB: 1024, MB: 1024 * 1024 };

/** @type {Record<string, string>} */
const MEMORY_LABELS = {
  memory_growth: "growth of memory",
  context_growth: "growth of memory contexts",
};

/**
 * A page leaves out the smallest rows of each list.
 * @type {(...keys: string[]) => Expectation}
 */
const memory = (...keys) => (table, comparison) =>
  keys
    .flatMap((key) => comparison.memory[key])
    .flatMap((row) => {
      const name = MEMORY_LABELS[row.name] ?? row.name;
      const shown = table.rows.find((any) => any.name === name);
      if (!shown) return [];
      const unit = BYTES[/bytes|kB|MB/.exec(shown.figures)[0]];
      const bytes = [row.base, row.new, row.new - row.base, halfWidth(row.ci)];
      return [{ name, figures: bytes.map((value) => value && value / unit) }];
    });

/** @type {Record<string, string>} for the rows that are not named by their key */
const BUDGET_KEYS = { "queueing for a CPU": "queueing", "idle between turns": "slice_ends" };

/** The leading functions are drawn from several lists, so only their figures can be checked. */
function budget(/** @type {ShownTable} */ table, /** @type {any} */ comparison) {
  const { tps, functions, kernel, budget: parts, budget_ci: intervals } = comparison;
  return table.rows.map(({ name }) => {
    const part = BUDGET_KEYS[name] ?? name;
    if (name.startsWith("base,")) return { name, figures: [] };
    if (name.startsWith("new,")) return { name, figures: [tps.change_pct] };
    if (part in (parts ?? {})) return { name, figures: [parts[part], halfWidth(intervals[part])] };
    const row = [...functions, ...kernel].find((any) => any.name === name.replace("kernel: ", ""));
    return { name, figures: costRow(table, row).figures };
  });
}

/** @type {Record<string, Expectation>} by a pattern for the title; each gets a comparison */
export const OF_A_COMPARISON = {
  "^(Where the change|.* by function/$)": budget,
  "^/function": costs("functions"),
  "^Waits/": costs("waits"),
  "^Waits by function": costs("blocked"),
  "^Kernel time": costs("kernel"),
  " by subsystem/": costs("subsystems"),
  " by process/": costs("roles"),
  "/with libraries": (table, { callers }) =>
    callers
      .filter((row) => row.significant && table.rows.some(({ name }) => name === row.name))
      .map((row) => costRow(table, row)),
  "/with all it calls": (table, { holders }) =>
    holders.map((row) => costRow(table, row.total, row.name)),
  "/moved to": (table, { moves }) =>
    moves.map(({ to, net_us, ci_us }) => ({
      name: to[0],
      figures: inUnitOf(table.heading, "us", [net_us, halfWidth(ci_us)]),
    })),
  "^Counters": (table, { counters }) =>
    Object.values(counters)
      .filter((row) => row.base !== 0 || row.new !== 0)
      .map((row) => ({
        name: row.label,
        figures: [row.base, row.new, row.delta, halfWidth(row.ci)],
      })),
  "^Growth of memory": memory("totals", "roles", "contexts"),
  "^Peak memory": memory("peak_roles", "peak_contexts"),
  "^New memory": memory("allocated_in"),
  "^Phases": (table, { settling }) =>
    settling.phases.map(({ name, base_weight_pct, new_weight_pct, tps }, i) => ({
      name,
      figures: [base_weight_pct, new_weight_pct, tps.base, tps.new, ...ratio(tps, table.rows[i])],
      plotted: tps.change_pct,
    })),
  "^Latency by percentile": latencies("percentiles"),
  "^Latency by script": latencies("scripts"),
  "^Latency by statement": latencies("statements"),
};

/** @type {(table: ShownTable, contrasts: any[], hasLevels?: boolean) => ExpectedRow[]} */
const contrastRows = (table, contrasts, hasLevels = true) =>
  contrasts.map(({ metric }, i) => ({
    name: "",
    figures: [
      ...inUnitOf(table.rows[i].figures, metric.unit, hasLevels ? [metric.base, metric.new] : []),
      ...ratio(metric, table.rows[i]),
    ],
    plotted: metric.change_pct,
  }));

/** @type {Expectation} */
function cellRows(table, { matrix }) {
  const across = matrix.cells.length / table.rows.length;
  return table.rows.map(({ name }, i) => {
    const own = matrix.cells.filter(({ step, cell }) =>
      step ? name.startsWith(step) : Object.entries(cell).some((pair) => pair.join("=") === name),
    );
    const levels = own.slice(0, across).flatMap((cell) => [cell.value, halfWidth(cell.ci)]);
    return { name, figures: inUnitOf(table.rows[i].name, own[0].unit, levels) };
  });
}

/** @type {(name: string, change: any) => ExpectedRow} */
const changeRow = (name, change) => ({ name, figures: ratio(change), plotted: change.change_pct });

/** @param {any} point */
const commitRow = (point) => changeRow(point.commit.slice(0, 7), point);

/** @param {any} change */
const instructions = (change) => [change.delta_instructions, halfWidth(change.ci_instructions)];

/** @type {Expectation} */
function bisectRows(table, { bisect }) {
  const position = (/** @type {any} */ step) =>
    table.rows.findIndex(({ name }) => name.startsWith(`${step.commit.slice(0, 7)} `));
  const steps = [...bisect.steps].sort((a, b) => position(a) - position(b));
  return steps.map(({ commit, rounds, change, ci }) => {
    const interval = bisect.signal.unit === "%" ? (ci ?? []) : [halfWidth(ci)];
    return { name: commit.slice(0, 7), figures: rounds ? [rounds, change, ...interval] : [] };
  });
}

/** @type {Record<string, Expectation>} likewise; each gets the whole report */
export const OF_A_REPORT = {
  "/workload$": (table, json) => json.comparisons.map((c) => changeRow(c.workload, c.metric)),
  "/changed function": (table, { review }) =>
    [...review.changed]
      .sort((a, b) => a.statements - b.statements)
      .map(({ name, statements }) => ({ name, figures: [statements || null] })),

  "/trials with": (table, { calibration: { coverage, false_verdicts, false_findings } }) =>
    [coverage, false_verdicts, false_findings].map(({ count, trials, pct, ci_pct }, i) => ({
      name: ["truth", "slower or faster", "function"][i],
      figures: [count, trials, pct, ...ci_pct, [95, 5, 1][i]],
    })),
  "^The smallest changes": (table, { calibration }) =>
    calibration.resolutions.map((row) => ({
      name: "",
      figures: [row.tps_pct, ...row.tps_ci_pct, row.function_pct, ...row.function_ci_pct],
    })),
  "^Every trial": (table, { calibration }) =>
    calibration.trials.map((trial) => ({
      name: String(trial.added_us || "nothing"),
      figures: [trial.true_pct, ...ratio(trial)],
      plotted: trial.change_pct,
    })),

  "^/(pair of cells)?$": (table, { matrix }) =>
    contrastRows(table, matrix.pairs.filter((pair) => pair.base_step === pair.new_step)),
  "^/pair of steps": (table, { matrix }) =>
    contrastRows(table, matrix.pairs.filter((pair) => pair.base_step !== pair.new_step)),
  "^/effect": (table, { matrix }) =>
    contrastRows(table, [...matrix.effects, ...matrix.interactions], false),
  "^cells/": cellRows,

  "/commit, against": bisectRows,
  "^/step$": (table, json) => json.change_points.map(commitRow),
  "^/drift$": (table, { drifts }) =>
    drifts.map(({ from, function: own, ...change }) => ({
      name: from.slice(0, 7),
      figures: own ? instructions(own) : ratio(change),
    })),
  "^Creep": (table, { creep }) =>
    creep.map((row) => ({
      name: row.name,
      figures: [...instructions(row), row.commits || null],
      plotted: row.delta_instructions,
    })),
  "^/commit$": (table, json) => json.history.map(commitRow).reverse(),

  "^/function": (table, { profile }) => profile.functions.map((row) => shareRow(table, row)),
  "^By process": (table, { profile }) => profile.processes.map((row) => shareRow(table, row)),
  "^By subsystem": (table, { profile }) => profile.subsystems.map((row) => shareRow(table, row)),
  "^Waits": (table, { recording }) =>
    recording.waits.map(({ name, backends, ci, us }) => ({
      name,
      figures: [backends, halfWidth(ci), ...inUnitOf(table.heading, "us", [us])],
      plotted: backends,
    })),
  "^Counters": (table, { recording }) =>
    Object.entries(recording.counters).map(([name, { total, per_transaction }]) => ({
      name,
      figures: [total, per_transaction],
    })),
  "^Rounds": (table, { runs }) =>
    runs.map((run, i) => ({ name: `${i + 1}`, figures: [run.tps, run.transactions, run.seconds] })),
  "^Runs": (table, { runs }) =>
    runs.map((run, i) => ({
      name: `${i + 1}`,
      figures: [run.tps, run.latency_ms, run.clients, run.scale],
    })),
};
