// The flame graph, with callers above. Its canvas covers only the rows that are scrolled into view.
"use strict";

const LEAST_BOX_WIDTH = 0.5;
const TRUNK_SHARE = 0.8;

class Flame {
    /** @param {App} app */
    constructor(app) {
        this.app = app;
        this.view = byId("flame");
        this.canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
        this.hues = functionHues(app.profile.data.functions);
        this.root = new Box(app.selected, false, null, -1);
        this.zoomed = this.root;
        this.isInverted = false;
        /** @type {number[]} the functions down to the box to zoom on */
        this.zoomPath = [];
        this.cursor = this.root;
        /** @type {Box[][]} */
        this.rows = [];
        this.width = 0;
        this.isStale = false;
        this.listenToPointer();
        this.listenToKeys();
        byId("zoom-out").addEventListener("click", () => this.zoom(this.root));
        byId("invert").addEventListener("click", () => this.invert());
        byId("flame-callers").addEventListener("click", () =>
            app.found ? app.showCallersOfFound() : app.showCallers(this.zoomed.func));
        app.fragment.keep("invert", () => this.isInverted ? "1" : "", text => { this.isInverted = text === "1"; });
        app.fragment.keep("zoom", () => this.zoomPath.join("."), text => {
            this.zoomPath = /^[\d.]+$/.test(text) ? text.split(".").map(Number) : [];
        });
    }

    listenToPointer() {
        this.canvas.addEventListener("click", event => {
            const box = this.boxAt(event);
            if (box)
                this.choose(box);
        });
        this.canvas.addEventListener("mousemove", event => this.showTip(event));
        this.canvas.addEventListener("mouseleave", () => { byId("tip").hidden = true; });
        for (const type of ["scroll", "focus", "blur"])
            this.view.addEventListener(type, () => this.paint());
    }

    listenToKeys() {
        const beside = (/** @type {number} */ step) => {
            const row = this.rows[this.cursor.depth] || [];
            return row[row.indexOf(this.cursor) + step];
        };
        onKeys(this.view, {
            ArrowUp: () => this.moveTo(this.cursor.parent),
            ArrowDown: () => this.moveTo(
                (this.rows[this.cursor.depth + 1] || []).find(box => box.parent === this.cursor)),
            ArrowLeft: () => this.moveTo(beside(-1)),
            ArrowRight: () => this.moveTo(beside(1)),
            Enter: () => this.choose(this.cursor),
            c: () => this.cursor.parent && this.app.focus(this.cursor.func, -1),
            Escape: () => this.zoom(this.root),
        });
    }

    /** Takes up a new selection, and stays zoomed on the same calls. */
    update() {
        this.root = new Box(this.app.selected, this.isInverted, null, -1);
        byId("invert").setAttribute("aria-pressed", String(this.isInverted));
        this.zoom(this.root.descendant(this.zoomPath));
    }

    invert() {
        this.isInverted = !this.isInverted;
        this.zoomPath = [];
        this.update();
    }

    /** @param {Box} box */
    choose(box) {
        this.zoom(box);
        if (box.parent)
            this.app.focus(box.func, -1);
    }

    /** @param {Box} box */
    zoom(box) {
        this.zoomed = box;
        this.zoomPath = box.path().slice(1).map(({func}) => func);
        byId("tip").hidden = true;
        byId("zoom-out").toggleAttribute("disabled", box === this.root);
        // Zooming in must not move the panels below.
        this.view.style.minHeight = box === this.root ? "" : `min(${this.view.clientHeight}px, var(--flame-height))`;
        this.layOut();
        this.view.scrollTop = (box.depth - 2) * ROW_HEIGHT;
        this.moveTo(box);
        if (box === this.root && !this.view.matches(":focus-visible"))
            this.scrollPastTrunk();
    }

    /** The callers that nearly all stacks share say little, and can fill the view. */
    scrollPastTrunk() {
        const branch = this.rows.findIndex(row => row[0].value < TRUNK_SHARE * this.root.value);
        const rowsAbove = Math.floor(this.view.clientHeight / ROW_HEIGHT / 2);
        this.view.scrollTop = (branch - rowsAbove) * ROW_HEIGHT;
    }

    layOut() {
        this.rows = this.zoomed.rows(this.zoomed.value * LEAST_BOX_WIDTH / this.view.clientWidth);
        byId("flame-extent").style.height = `${this.rows.length * ROW_HEIGHT}px`;
        this.canvas.style.height = "0";
        this.canvas.style.height = `${this.view.clientHeight}px`;
    }

    /** @param {Box | null | undefined} box */
    moveTo(box) {
        if (!box)
            return;
        this.cursor = box;
        const top = box.depth * ROW_HEIGHT, {scrollTop, clientHeight} = this.view;
        this.view.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
        byId("flame-status").textContent = `${box.describe().short}: ${this.amountText(box)}`;
        this.paint();
    }

    /** @param {Box} box */
    amountText(box) {
        const {event, value} = this.app.selected;
        const ofZoomed = this.zoomed.parent && box.depth > this.zoomed.depth ?
            `, ${shareText(event, box.value, this.zoomed.value)} of the zoomed box` : "";
        return `${valueText(event, box.value)}, ${shareText(event, box.value, value)}${ofZoomed}`;
    }

    noteText() {
        const {found, selected} = this.app;
        if (found)
            return found.describe(selected);
        if (!selected.event.hasStacks && selected.profile.data.entries.credited.length)
            return "Only waits have call stacks, so running code is under [cut]. Record with -g to see its callers.";
        if (!selected.event.hasStacks)
            return "No call stacks were recorded, so only inlined calls nest. Record with -g to see callers.";
        return this.root.inverted ? "Running functions on top, their callers below. Click to zoom." :
            "Callers on top, what they call below. Click to zoom.";
    }

    /** @param {Box} box */
    placeOf(box) {
        const y = box.depth * ROW_HEIGHT - this.view.scrollTop, scale = this.width / this.zoomed.value;
        return box.depth <= this.zoomed.depth ? new DOMRect(0, y, this.width, ROW_HEIGHT - 1) :
            new DOMRect((box.offset - this.zoomed.offset) * scale, y, box.value * scale, ROW_HEIGHT - 1);
    }

    /** One click changes several things, which are drawn together. */
    paint() {
        if (this.isStale)
            return;
        this.isStale = true;
        queueMicrotask(() => {
            this.isStale = false;
            this.draw();
        });
    }

    draw() {
        const note = this.noteText();
        if (byId("flame-note").textContent !== note)
            byId("flame-note").textContent = note;
        byId("flame-callers").hidden = this.app.matches ? !this.app.matches.includes(1) : !this.zoomed.parent;
        this.width = this.canvas.clientWidth;
        const height = this.view.clientHeight, first = Math.floor(this.view.scrollTop / ROW_HEIGHT);
        const painter = new BoxPainter(freshContext(this.canvas, this.width, height), this.hues, this.app.matches);
        for (const box of this.rows.slice(first, first + 2 + height / ROW_HEIGHT).flat()) {
            const place = this.placeOf(box);
            painter.fill(box, place, box.depth < this.zoomed.depth);
            if (box.parent && box.func === this.app.focused.func)
                painter.outline(place, painter.ink, 1);
        }
        if (this.view.matches(":focus-visible"))
            painter.outline(this.placeOf(this.cursor), themeValue("focus"), 2);
    }

    /** @param {MouseEvent} event */
    boxAt({offsetX, offsetY}) {
        const row = this.rows[Math.floor((offsetY + this.view.scrollTop) / ROW_HEIGHT)] || [];
        return row.find(box => {
            const {left, right} = this.placeOf(box);
            return offsetX >= left && offsetX < right;
        });
    }

    /** @param {MouseEvent} event */
    showTip(event) {
        const box = this.boxAt(event), tip = byId("tip");
        tip.hidden = !box;
        if (!box)
            return;
        const func = box.describe();
        tip.replaceChildren(element("b", "", func.name), element("div", "", this.amountText(box)),
            element("div", "faint", placeText(func)));
        placeTip(tip, event);
    }
}
