// The page of `hotline diff`: its verdict and its table. The data is that command's JSON, and more.
"use strict";

/**
 * @typedef {{before: number, after: number, change: number, change_percent: number | null, margin: number,
 *     verdict: string, significant: boolean}} Change
 * @typedef {Change & Record<"function" | "file" | "module" | "state", string | null> &
 *     Record<"before_line" | "after_line", number | null> & {short: string, region?: string | null}} ChangeRow
 * @typedef {Change & {function: string, short: string, parent: number}} ChangeBox
 *     `parent` counts from 1; 0 is the total
 * @typedef {{path: string, command: string | null, method_words: string, run_count: number,
 *     notes: string[]}} DiffSide
 * @typedef {{before: DiffSide, after: DiffSide, event: ProfileEvent, by: string, exact: boolean,
 *     confidence_percent: number, total: Change, gate: {result: string, reason: string} | null,
 *     warnings: string[], rows: ChangeRow[], hidden_rows: number, significant_rows: number,
 *     has_callers: boolean, boxes: ChangeBox[]}} DiffData
 */

const CHANGES_AT_ONCE = 100;

/** @param {Change} change */
function arrowOf({significant, change}) {
    if (!significant)
        return "";
    return change > 0 ? "▲ " : "▼ ";
}

/**
 * @param {ProfileEvent} event
 * @param {Change} change
 */
function signedText(event, {change}) {
    return ["-", "", "+"][Math.sign(change) + 1] + valueText(event, Math.abs(change));
}

/**
 * @param {ProfileEvent} event
 * @param {Change} change
 */
function marginText(event, {margin}) {
    return margin > 0 ? `±${valueText(event, Math.ceil(margin))}` : "";
}

/** @param {Change} change */
function relativeText({significant, verdict, change_percent: percent}) {
    if (!significant)
        return verdict;
    return percent === null ? "new" : `${percent > 0 ? "+" : ""}${fixedText(percent, 1)}%`;
}

/**
 * @param {ProfileEvent} event
 * @param {Change} change
 */
function changeSentence(event, change) {
    const size = [signedText(event, change), marginText(event, change)].join(" ").trim();
    return `${valueText(event, change.before)} to ${valueText(event, change.after)}, ${size} (${relativeText(change)})`;
}

/** @param {ChangeRow} row */
function movedLineText({file, before_line: before, after_line: after}) {
    if (!file)
        return "";
    return baseName(file) + (after ? `:${after}` : "") + (before && before !== after ? ` (was ${before})` : "");
}

/** @param {DiffData} data */
function marginMeaning({before, after, exact, confidence_percent: confidence}) {
    const sure = `at ${confidence}% confidence for all rows together, and likewise for all boxes`;
    if (before.run_count + after.run_count > 2)
        return `sampling error and variation between runs, ${sure}`;
    return `${exact ? "none, as every event was counted" : `sampling error, ${sure}`}; ` +
        "to cover variation between runs too, compare two folders of several runs";
}

/** @param {DiffData} data */
function showVerdict(data) {
    const {before, after, event, gate} = data;
    document.title = `${before.path} to ${after.path} – Hotline`;
    byId("command").textContent = `${before.path} → ${after.path}`;
    byId("verdict").textContent = `${event.heading}: ${changeSentence(event, data.total)}. ` + (data.significant_rows ?
        `Significant change in ${data.significant_rows} of ${pluralText(data.rows.length + data.hidden_rows, "row")}.` :
        "No significant change in any row.");
    byId("gate").hidden = !gate;
    byId("gate").textContent = gate && `Check: ${gate.result}, ${gate.reason}`;
    const sideText = (/** @type {DiffSide} */ side) => [`${side.command || side.path} (${side.method_words})` +
        (side.run_count > 1 ? `, the mean of ${side.run_count} runs` : ""), ...side.notes].join("; ");
    const items = [["Before", sideText(before)], ["After", sideText(after)], ["Margin", marginMeaning(data)]];
    byId("sides").append(...items.flatMap(([label, text]) => [element("dt", "", label), element("dd", "", text)]));
    byId("warnings").append(...data.warnings.map(text => element("li", "", text)));
}

/**
 * @param {DiffData} data
 * @param {number} limit
 */
function showChanges(data, limit) {
    const {event, rows, by} = data, hasLines = rows.some(row => row.before_line || row.after_line);
    /** @type {[string, string, (row: ChangeRow) => string | null][]} */
    const all = [
        ["Before", "number", row => valueText(event, row.before)],
        ["After", "number", row => valueText(event, row.after)],
        ["Change", "number", row => signedText(event, row)],
        ["Margin", "number", row => marginText(event, row)],
        ["Relative", "number relative", row => arrowOf(row) + relativeText(row)],
        hasLines ? ["Line", "code", movedLineText] : ["File", "code", row => row.file],
        ["Region", "code", row => by === "region" ? row.region || row.module : ""],
        ["Function", "code", row => by === "region" ? "" : row.short || (by === "function" ? "[unknown]" : "")],
        [by === "state" ? "State" : "Mostly", "", row => row.significant || by === "state" ? row.state : ""],
        ["Module", "place", ({module, function: name}) => by !== "region" && module !== name ?
            baseName(module || "") : ""],
    ];
    const columns = all.filter(([, , text]) => rows.some(text));
    const body = rows.slice(0, limit).map(row => element("tr", row.significant ? row.verdict : "unchanged",
        ...columns.map(([title, style, text]) => {
            const cell = element("td", style, text(row) || "");
            cell.title = (title === "Function" ? row.function : text(row)) || "";
            return cell;
        })));
    const headings = element("tr", "", ...columns.map(([title, style]) => element("th", style, title)));
    byId("diff-table").replaceChildren(element("thead", "", headings), element("tbody", "", ...body));
    byId("table-title").textContent = `By ${by}`;
    byId("table-note").textContent = `Without what is ${by === "region" ? "nested" : "called"}. ` +
        "Significant changes come first." +
        (data.hidden_rows ? ` --top left out ${pluralText(data.hidden_rows, "row")}.` : "");
    byId("more").hidden = rows.length <= limit;
    byId("more").onclick = () => showChanges(data, 4 * limit);
}

/** @param {DiffData} data */
function showDiff(data) {
    followTheme(() => {});
    showVerdict(data);
    new ChangeFlame(data);
    showChanges(data, CHANGES_AT_ONCE);
}

showDiff(JSON.parse(byId("profile").textContent || ""));
