// The sortable table of functions or of lines.
"use strict";

const ROWS_AT_ONCE = 100;

/**
 * @typedef {object} Column its functions take the index of a function or line
 * @property {string} title
 * @property {string} meaning
 * @property {"number" | "share-bar" | "code" | "place"} style
 * @property {(index: number) => number | string} key
 * @property {(index: number) => string} [text] if that is not the key
 * @property {(index: number) => ProfileFunction} [func] if the column names one
 */

class Table {
    /** @param {App} app */
    constructor(app) {
        this.app = app;
        this.showsLines = false;
        /** Empty for the first column. */
        this.sortTitle = "";
        this.isReversed = false;
        this.limit = ROWS_AT_ONCE;
        /** @type {number[]} */
        this.shown = [];
        this.body = element("tbody", "");
        byId("show-functions").addEventListener("click", () => this.show(false));
        byId("show-lines").addEventListener("click", () => this.show(true));
        byId("more").addEventListener("click", () => {
            this.limit *= 4;
            this.update();
        });
        app.fragment.keep("tab", () => this.showsLines ? "lines" : "", text => { this.showsLines = text === "lines"; });
        app.fragment.keep("sort", () => (this.isReversed ? "-" : "") + this.sortTitle, text => {
            this.isReversed = text.startsWith("-");
            this.sortTitle = text.slice(Number(this.isReversed));
        });
        onKeys(this.body, {ArrowUp: () => this.step(-1), ArrowDown: () => this.step(1), Enter: () => this.step(0)});
    }

    /** @param {boolean} showsLines */
    show(showsLines) {
        this.showsLines = showsLines;
        this.limit = ROWS_AT_ONCE;
        this.update();
    }

    sums() {
        return this.showsLines ? this.app.selected.lines : this.app.selected.functions;
    }

    /** @param {number} index */
    functionOf(index) {
        return this.app.profile.func[this.sums().hottest[index]];
    }

    /** @returns {Column[]} */
    columns() {
        const {profile, selected: {event}} = this.app, {self, total, samples} = this.sums();
        const func = (/** @type {number} */ i) => profile.data.functions[this.functionOf(i)];
        /** @type {(Column | false)[]} */
        const columns = [
            {title: "Self", meaning: "In its own code", style: "share-bar", key: i => self[i]},
            {title: event.isTime ? "Self time" : "Self count", meaning: `${event.heading} in its own code`,
                style: "number", key: i => self[i], text: i => valueText(event, self[i])},
            event.isSampled && {title: "Samples", meaning: "Taken in its own code", style: "number",
                key: i => samples[i], text: i => countText(samples[i])},
            event.hasStacks && {title: "Inclusive", meaning: "With all that it calls", style: "share-bar",
                key: i => total[i]},
            this.showsLines && {title: "Line", meaning: "", style: "code", key: i => profile.lineName(i)},
            {title: "Function", meaning: "", style: "code", key: i => func(i).short, func},
            !this.showsLines && {title: "Module", meaning: "", style: "place", key: i => placeText(func(i))},
        ];
        return columns.flatMap(column => column || []);
    }

    /** The functions or lines that have a value and match the search. */
    candidates() {
        const {profile, found, selected} = this.app;
        const {groupOf, count} = this.showsLines ? profile.byLine : profile.byFunction;
        const isWanted = new Uint8Array(count);
        for (let node = 0; node < groupOf.length; node++) {
            const isShown = selected.event.hasStacks && !profile.data.functions[profile.func[node]].state ?
                selected.total[node] : this.sums().self[groupOf[node]];
            if (isShown && (!found || found.listed[node]))
                isWanted[groupOf[node]] = 1;
        }
        return [...isWanted.keys()].filter(index => isWanted[index]);
    }

    /** @param {Column} column */
    isAscending({style}) {
        return (style === "code" || style === "place") !== this.isReversed;
    }

    /** @param {Column} column */
    sorted(column) {
        const {compare} = new Intl.Collator("en", {numeric: true}), {total} = this.sums();
        const sign = this.isAscending(column) ? 1 : -1;
        return this.candidates().map(index => ({index, key: column.key(index)})).sort((a, b) =>
            sign * (typeof a.key === "number" ? a.key - Number(b.key) : compare(a.key, String(b.key))) ||
            total[b.index] - total[a.index]).map(({index}) => index);
    }

    /**
     * @param {Column} column
     * @param {number} position
     */
    heading(column, position) {
        const title = position ? column.title : "";
        const cell = element("th", column.style, button(() => {
            this.isReversed = title === this.sortTitle && !this.isReversed;
            this.sortTitle = title;
            this.update();
            byId("table").querySelectorAll("button")[position].focus();
        }, column.title));
        cell.title = column.meaning;
        if (title === this.sortTitle)
            cell.setAttribute("aria-sort", this.isAscending(column) ? "ascending" : "descending");
        return cell;
    }

    /**
     * @param {Column[]} columns
     * @param {number} index
     */
    row(columns, index) {
        const row = element("tr", "", ...columns.map(({style, key, text, func}) => {
            if (style === "share-bar")
                return shareCell(this.app.selected.event, Number(key(index)), this.app.selected.value);
            const [head, lineNumber] = (key(index) ? String((text || key)(index)) : "").split(/(?=:\d+$)/);
            const cell = element("td", style, head, ...lineNumber ? [element("wbr", ""), lineNumber] : []);
            cell.title = cell.textContent || "";
            return func ? showName(cell, func(index)) : cell;
        }));
        row.addEventListener("click", () => this.choose(index));
        row.addEventListener("dblclick", () => this.app.callers.show(true));
        return row;
    }

    update() {
        const columns = this.columns();
        const sortColumn = columns.find(({title}) => title === this.sortTitle) || columns[0];
        this.sortTitle = sortColumn === columns[0] ? "" : sortColumn.title;
        const all = this.sorted(sortColumn);
        this.shown = all.slice(0, this.limit);
        this.body.replaceChildren(...this.shown.map(index => this.row(columns, index)));
        const headings = columns.map((column, position) => this.heading(column, position));
        byId("table").replaceChildren(element("thead", "", element("tr", "", ...headings)), this.body);
        byId("more").hidden = all.length <= this.limit;
        byId("table-note").textContent =
            pluralText(all.length, this.showsLines ? "line" : "function") + (this.app.matches ? " found" : "");
        byId("show-functions").setAttribute("aria-pressed", String(!this.showsLines));
        byId("show-lines").setAttribute("aria-pressed", String(this.showsLines));
        this.markFocused();
        fitNames(this.body);
    }

    /** Tab stops at one row only, and the arrows go on from there. */
    markFocused() {
        const {func, line} = this.app.focused;
        const position = this.shown.indexOf(this.showsLines ? line : func);
        [...this.body.rows].forEach((row, i) => {
            row.setAttribute("aria-current", String(i === position));
            row.tabIndex = i === Math.max(position, 0) ? 0 : -1;
        });
    }

    /** @param {number} index */
    choose(index) {
        this.app.focus(this.functionOf(index), this.showsLines ? index : -1);
    }

    /** @param {number} distance */
    step(distance) {
        const position = [...this.body.rows].findIndex(row => row === document.activeElement) + distance;
        if (position < 0 || position >= this.shown.length)
            return;
        this.choose(this.shown[position]);
        this.body.rows[position].focus();
    }
}
