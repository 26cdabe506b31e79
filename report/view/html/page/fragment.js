// Keeps the view in the URL's fragment, so that it can be reloaded, shared and gone back to. Each
// part of the page registers its own fields. They are saved after whatever the reader does, so no
// action can forget to.
"use strict";

/** @typedef {{get: () => string, set: (text: string) => void}} ViewField */

class Fragment {
    /** @param {() => void} onRestored */
    constructor(onRestored) {
        /** @type {Map<string, ViewField>} */
        this.fields = new Map();
        this.onRestored = onRestored;
        this.saved = "";
        this.wasStep = false;
        for (const type of ["click", "dblclick", "change", "input", "keydown", "lostpointercapture"])
            addEventListener(type, event => this.save(event));
        addEventListener("popstate", () => this.restore());
    }

    /**
     * Fields are restored in the order in which they were registered.
     * @param {string} name
     * @param {ViewField["get"]} get returns "" for the default
     * @param {ViewField["set"]} set takes any text that it does not know for the default
     */
    keep(name, get, set) {
        this.fields.set(name, {get, set});
    }

    text() {
        const values = [...this.fields].map(([name, {get}]) => [name, get()]);
        return new URLSearchParams(values.filter(([, value]) => value)).toString();
    }

    restore() {
        const values = new URLSearchParams(location.hash.slice(1));
        this.fields.forEach(({set}, name) => set(values.get(name) || ""));
        this.onRestored();
        this.saved = this.text();
        this.wasStep = false;
    }

    /**
     * A run of typed letters or arrow keys makes one entry in the history.
     * @param {Event} cause
     */
    save(cause) {
        const text = this.text();
        if (text === this.saved)
            return;
        const isStep = cause instanceof InputEvent || (cause instanceof KeyboardEvent && cause.key.startsWith("Arrow"));
        try {
            history[isStep && this.wasStep ? "replaceState" : "pushState"](null, "", `#${text}`);
        } catch {
            // Browsers refuse this in some sandboxes, and if it comes too often. The next action tries again.
            return;
        }
        this.saved = text;
        this.wasStep = isStep;
    }
}

/**
 * Tells equal names apart by a count, so that each can stand for its place in a URL.
 * @param {string[]} names
 */
function uniqueKeys(names) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    return names.map(name => {
        const count = (counts.get(name) || 0) + 1;
        counts.set(name, count);
        return count > 1 ? `${name}*${count}` : name;
    });
}
