// The callers and callees of the function in focus: the first level of `report --callers` and
// `--callees`. A stack counts once in each, however often the function is on it.
"use strict";

/** @typedef {Map<number, number>} Neighbours a value for each function */

/**
 * A stack's caller is that of the innermost call, and its callee that of the outermost. Calls of
 * the function by itself are passed over.
 * @param {Selected} selected
 * @param {number} focus
 */
function sumNeighbours({profile, self, total}, focus) {
    const {func, parent, nodeCount, data: {functions}} = profile, chosen = functions[focus];
    const inFocus = functions.map(({name, module, isInlined}, i) =>
        i === focus || (name === chosen.name && module === chosen.module && (isInlined || chosen.isInlined)));
    const OUTSIDE = -2, NO_CALLER = -1;
    const callerOf = new Int32Array(nodeCount), isOutermost = new Uint8Array(nodeCount);
    const sums = {
        value: 0,
        /** @type {Neighbours} */ callers: new Map(),
        /** @type {Neighbours} */ callees: new Map(),
    };
    /** @type {(to: Neighbours, index: number, value: number) => Neighbours} */
    const add = (to, index, value) => to.set(index, (to.get(index) || 0) + value);
    for (let node = 0; node < nodeCount; node++) {
        if (!total[node])
            continue;
        const above = parent[node], inherited = above < 0 ? OUTSIDE : callerOf[above];
        callerOf[node] = inherited;
        if (inFocus[func[node]]) {
            isOutermost[node] = inherited === OUTSIDE ? 1 : isOutermost[above];
            if (above < 0 || !inFocus[func[above]])
                callerOf[node] = above < 0 ? NO_CALLER : func[above];
        } else if (above >= 0 && isOutermost[above])
            add(sums.callees, func[node], total[node]);
        if (callerOf[node] !== OUTSIDE)
            sums.value += self[node];
        if (callerOf[node] >= 0 && self[node])
            add(sums.callers, callerOf[node], self[node]);
    }
    return sums;
}

/** It shares a panel with the source, and owns the tabs that choose between them. */
class Callers {
    /** @param {App} app */
    constructor(app) {
        this.app = app;
        this.isShown = false;
        byId("show-source").addEventListener("click", () => this.show(false));
        byId("show-callers").addEventListener("click", () => this.show(true));
        app.fragment.keep("detail", () => this.isShown ? "callers" : "", text => {
            this.isShown = text === "callers";
        });
    }

    /** @param {boolean} isShown */
    show(isShown) {
        this.isShown = isShown;
        this.app.showFocused();
        byId("detail").scrollIntoView({block: "nearest"});
    }

    update() {
        const {selected, focused: {func}} = this.app;
        byId("show-source").setAttribute("aria-pressed", String(!this.isShown));
        byId("show-callers").setAttribute("aria-pressed", String(this.isShown));
        byId("source-scroll").hidden = byId("source-note").hidden = this.isShown;
        byId("calls-scroll").hidden = byId("calls-note").hidden = !this.isShown;
        if (!this.isShown)
            return;
        const {value, callers, callees} = func < 0 ? {value: 0, callers: new Map(), callees: new Map()} :
            sumNeighbours(selected, func);
        byId("calls-note").textContent =
            `${valueText(selected.event, value)}, ${shareText(selected.event, value, selected.value)}` +
            (selected.event.hasStacks ? " with all that it calls" : "");
        this.fill(byId("callers"), "Called by", callers, value);
        this.fill(byId("callees"), "Calls", callees, value);
        byId("calls-scroll").scrollTop = 0;
    }

    /**
     * @param {HTMLElement} table
     * @param {string} title
     * @param {Neighbours} neighbours
     * @param {number} whole the value of the function in focus
     * @param {number} limit in rows
     */
    fill(table, title, neighbours, whole, limit = 8) {
        const {event} = this.app.selected;
        const rows = [...neighbours].sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, limit)
            .map(([func, value]) => this.row(func, value, whole));
        const remark = (/** @type {Node | string} */ content) =>
            rows.push(element("tr", "gap", Object.assign(element("td", "", content), {colSpan: 4})));
        if (neighbours.size > limit) {
            remark(button(() => {
                this.fill(table, title, neighbours, whole, Infinity);
                table.querySelectorAll("button")[limit].focus();
            }, `▸ ${countText(neighbours.size - limit)} more`));
        } else if (!neighbours.size)
            remark(event.hasStacks ? "None was sampled." : "No call stacks were recorded. Record with -g.");
        const headings = element("tr", "", element("th", "share-bar", "Share"),
            element("th", "number", event.isTime ? "Time" : "Count"),
            element("th", "share-bar", "Of function"), element("th", "code", title));
        table.replaceChildren(element("thead", "", headings), element("tbody", "", ...rows));
        fitNames(table);
    }

    /**
     * @param {number} index of a function
     * @param {number} value
     * @param {number} whole
     */
    row(index, value, whole) {
        const {selected} = this.app, func = selected.profile.data.functions[index];
        const name = showName(button(() => {
            this.app.focus(index, -1);
            byId("calls-scroll").focus();
        }), func);
        name.title += `\n${placeText(func)}`;
        return element("tr", "", shareCell(selected.event, value, selected.value),
            element("td", "number", valueText(selected.event, value)), shareCell(selected.event, value, whole),
            element("td", "code", element("div", "", name, element("span", "faint", func.isInlined ? "inlined" : ""))));
    }
}
