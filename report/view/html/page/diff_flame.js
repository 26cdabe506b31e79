// The differential flame graph. A box is as wide as both sides together, so that code which only
// one side has is in the picture too. Only significant changes have a colour.
"use strict";

const CHANGE_ROW_HEIGHT = 19;
const LEAST_CHANGE_SHARE = 0.001;
const LEAST_STRENGTH_PERCENT = 40;

class ChangeFlame {
    /** @param {DiffData} data */
    constructor(data) {
        this.event = data.event;
        /** @type {ChangeBox[]} */
        this.boxes = [{...data.total, function: "all", short: "all", parent: -1}, ...data.boxes];
        /** @type {number[][]} by box, the widest first */
        this.children = this.boxes.map(() => []);
        data.boxes.forEach(({parent}, i) => this.children[parent].push(i + 1));
        this.children.forEach(list => list.sort((a, b) => this.width(b) - this.width(a)));
        /** @type {Map<number, HTMLButtonElement>} by box, each row from left to right */
        this.shown = new Map();
        this.cursor = 0;
        this.zoomed = 0;
        byId("flame-note").textContent = data.has_callers ? "Callers on top, what they call below. Click to zoom." :
            "Record both sides with -g to see callers.";
        byId("zoom-out").addEventListener("click", () => this.zoom(0));
        this.listenToKeys();
        const fragment = new Fragment(() => this.draw()), keys = uniqueKeys(this.boxes.map(box => box.short));
        fragment.keep("zoom", () => this.zoomed ? keys[this.zoomed] : "", text => {
            this.zoomed = Math.max(keys.indexOf(text), 0);
        });
        fragment.restore();
    }

    /** @param {number} index */
    zoom(index) {
        this.zoomed = index;
        this.draw();
    }

    /** @param {number} index */
    width(index) {
        return this.boxes[index].before + this.boxes[index].after;
    }

    listenToKeys() {
        const moveTo = (/** @type {number} */ index) => {
            const target = this.shown.get(index);
            if (target)
                target.focus();
        };
        const beside = (/** @type {number} */ step) => {
            const order = [...this.shown.keys()];
            return order[order.indexOf(this.cursor) + step];
        };
        onKeys(byId("changes"), {
            ArrowUp: () => moveTo(this.boxes[this.cursor].parent),
            ArrowDown: () => moveTo(this.children[this.cursor].filter(child => this.shown.has(child))[0]),
            ArrowLeft: () => moveTo(beside(-1)),
            ArrowRight: () => moveTo(beside(1)),
            Escape: () => this.zoom(0),
        });
    }

    draw() {
        const {zoomed} = this, whole = this.width(zoomed);
        const hadFocus = byId("changes").contains(document.activeElement);
        const path = [];
        for (let index = zoomed; index >= 0; index = this.boxes[index].parent)
            path.unshift(index);
        this.shown.clear();
        path.forEach((index, depth) => this.addBox(index, depth, 0, 1));
        let depth = path.length - 1;
        for (let row = [{index: zoomed, left: 0}]; row.length;) {
            depth++;
            row = row.flatMap(({index, left}) => this.children[index].flatMap(child => {
                const share = this.width(child) / whole;
                if (share < LEAST_CHANGE_SHARE)
                    return [];
                this.addBox(child, depth, left, share);
                left += share;
                return {index: child, left: left - share};
            }));
        }
        byId("changes").style.height = `${depth * CHANGE_ROW_HEIGHT}px`;
        byId("changes").replaceChildren(...this.shown.values());
        byId("zoom-out").toggleAttribute("disabled", !zoomed);
        this.describe(zoomed);
        const current = /** @type {HTMLButtonElement} */ (this.shown.get(zoomed));
        current.tabIndex = 0;
        if (hadFocus)
            current.focus();
    }

    /** @param {number} index */
    describe(index) {
        const box = this.boxes[index];
        byId("change-status").textContent = `${box.function}: ${changeSentence(this.event, box)}`;
    }

    /**
     * @param {number} index
     * @param {number} depth
     * @param {number} left
     * @param {number} share of the width
     */
    addBox(index, depth, left, share) {
        const box = this.boxes[index];
        const made = button(() => this.zoom(index), arrowOf(box) + box.short);
        if (box.significant) {
            const size = Math.abs(box.change) / Math.max(box.before, box.after);
            made.className = box.verdict + (box.before && box.after ? "" : " only");
            made.style.setProperty("--strength", `${LEAST_STRENGTH_PERCENT + (100 - LEAST_STRENGTH_PERCENT) * size}%`);
        }
        Object.assign(made.style,
            {left: `${100 * left}%`, width: `${100 * share}%`, top: `${depth * CHANGE_ROW_HEIGHT}px`});
        made.tabIndex = -1;
        made.title = `${box.function}\n${changeSentence(this.event, box)}`;
        made.addEventListener("mousemove", () => this.describe(index));
        made.addEventListener("focus", () => this.describe(this.cursor = index));
        this.shown.set(index, made);
    }
}
