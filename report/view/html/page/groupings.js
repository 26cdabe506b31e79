// The report's tables, one for each grouping. They are of the whole run, whatever is selected.
"use strict";

/**
 * @typedef {{title: string, isNumeric: boolean, needsPrevious: boolean, cells: string[],
 *     whole?: string[]}} ReportColumn
 *
 * @typedef {object} ReportTable
 * @property {string} by the name of its grouping
 * @property {string} sortedBy
 * @property {number} hiddenCount
 * @property {number[]} sites of each row's code, or -1
 * @property {ReportColumn[]} columns
 */

/** @type {Record<string, string>} */
const COLUMN_MEANINGS = {
    "Error": "Nine times in ten, the value on the left is within this much of the truth",
    "Miss rate": "Misses as a share of accesses: ~ marks a rough one, and ? too few samples to tell",
    "With nested": "The region together with those nested in it",
    "From": "The level that most of the data came from",
};

/**
 * Marks the panels that do not follow the selection.
 * @param {Scope} scope
 */
function markWholeRun({thread, state, region, range}) {
    const isPart = thread >= 0 || state >= 0 || region >= 0 || range !== null;
    for (const mark of document.querySelectorAll(".whole-run")) {
        mark.textContent = isPart ? "Whole run, not the selection" : "Whole run";
        mark.classList.toggle("differs", isPart);
    }
}

/**
 * The main value with its share and error, then the names, then the other numbers, and last the
 * source text. So a narrow screen shows how much and where.
 * @param {ReportTable} table
 */
function orderedColumns({columns}) {
    const rest = [...columns], share = rest.findIndex(column => column.needsPrevious);
    const main = rest.splice(share - 1, 1);
    while (rest[share - 1]?.needsPrevious)
        main.push(...rest.splice(share - 1, 1));
    const isSource = (/** @type {ReportColumn} */ {title}) => Number(title === "Source");
    return [...main, ...rest.sort((a, b) => isSource(a) - isSource(b))];
}

class Groupings {
    /** @param {App} app */
    constructor(app) {
        this.app = app;
        this.tables = app.profile.data.tables;
        this.chosen = 0;
        this.filled = -1;
        this.tabs = this.tables.map(({by}, index) => button(() => {
            this.chosen = index;
            this.update();
        }, `By ${by}`));
        this.tabs.forEach(tab => tab.classList.add("tab"));
        byId("grouping-tabs").append(...this.tabs);
        byId("groupings").hidden = !this.tables.length;
        app.fragment.keep("by", () => this.chosen ? this.tables[this.chosen].by : "", text => {
            this.chosen = Math.max(this.tables.findIndex(({by}) => by === text), 0);
        });
    }

    update() {
        markWholeRun(this.app.selected.scope);
        this.tabs.forEach((tab, index) => tab.setAttribute("aria-pressed", String(index === this.chosen)));
        // Filling it again would lose the reader's place in it.
        if (this.tables.length && this.filled !== this.chosen)
            this.fill(this.tables[this.filled = this.chosen]);
    }

    /** @param {ReportTable} table */
    fill(table) {
        const {by, sortedBy, hiddenCount, sites} = table, columns = orderedColumns(table);
        byId("grouping-note").textContent = `sorted by ${sortedBy}` +
            (hiddenCount ? `; ${pluralText(hiddenCount, "more row")} in hotline report --by ${by} --top all` : "");
        const headings = columns.map(({title, isNumeric}) => {
            const heading = element("th", isNumeric ? "number" : "", title);
            heading.title = COLUMN_MEANINGS[title] || "";
            return heading;
        });
        const body = element("tbody", "", ...sites.map((site, index) => {
            const row = element("tr", site < 0 ? "" : "linked", ...columns.map(({isNumeric, cells, whole = cells}) => {
                const cell = element("td", isNumeric ? "number" : "code", cells[index]);
                cell.title = isNumeric ? "" : whole[index];
                return cell;
            }));
            if (site >= 0)
                row.addEventListener("click", () => this.app.showSite(site, by !== "function"));
            return row;
        }));
        walkRows(body);
        byId("grouping").replaceChildren(element("thead", "", element("tr", "", ...headings)), body);
        byId("grouping").parentElement?.scrollTo(0, 0);
    }
}

/**
 * Tab stops at one row only. The arrows go on from there, and Enter clicks.
 * @param {HTMLTableSectionElement} body
 */
function walkRows(body) {
    [...body.rows].forEach((row, i) => { row.tabIndex = i ? -1 : 0; });
    const rowAt = (/** @type {KeyboardEvent} */ {target}, step = 0) =>
        body.rows[[...body.rows].findIndex(row => row === target) + step];
    onKeys(body, {
        ArrowUp: event => (rowAt(event, -1) || rowAt(event)).focus(),
        ArrowDown: event => (rowAt(event, 1) || rowAt(event)).focus(),
        Enter: event => rowAt(event).click(),
    });
}
