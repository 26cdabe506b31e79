// How a box of the flame graph looks.
"use strict";

const ROW_HEIGHT = 19;
const LEAST_LABEL_WIDTH = 28;
const MODULE_HUES = [14, 170, 195, 140, 220];
const MATCH_HUE = 300;

/** @param {string} text */
function hashFraction(text) {
    let hash = 0;
    for (let i = 0; i < text.length; i++)
        hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
    return (hash >>> 8) % 97 / 97;
}

/**
 * A hue for each function, close to that of its module. The module with most functions is warm.
 * @param {ProfileFunction[]} functions
 */
function functionHues(functions) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const {module} of functions)
        counts.set(module, (counts.get(module) || 0) + 1);
    const ranks = new Map([...counts].sort((a, b) => b[1] - a[1]).map(([module], rank) => [module, rank]));
    return functions.map(({name, module}) => {
        const rank = ranks.get(module) || 0;
        return MODULE_HUES[rank && 1 + (rank - 1) % (MODULE_HUES.length - 1)] + 28 * hashFraction(name);
    });
}

class BoxPainter {
    /**
     * @param {CanvasRenderingContext2D} context
     * @param {number[]} hues
     * @param {Uint8Array | null} matches
     */
    constructor(context, hues, matches) {
        this.context = context;
        this.hues = hues;
        this.matches = matches;
        this.tone = isDark() ? "45% 34%" : "72% 79%";
        /** @type {string[]} by function, as they are needed */
        this.colours = [];
        this.plain = themeValue("rule");
        this.ink = themeValue("text");
        context.font = `11px ${themeValue("mono")}`;
        context.textBaseline = "middle";
        this.letterWidth = context.measureText("m").width;
    }

    /** @param {Box} box */
    colour(box) {
        const {matches} = this;
        if (matches)
            return box.nodes.some(node => matches[node]) ? `hsl(${MATCH_HUE} ${this.tone})` : this.plain;
        if (box.describe().state)
            return themeValue(STATES[box.describe().state]);
        if (!box.describe().module)
            return this.plain;
        if (!this.colours[box.func])
            this.colours[box.func] = `hsl(${Math.round(this.hues[box.func])} ${this.tone})`;
        return this.colours[box.func];
    }

    /**
     * @param {Box} box
     * @param {DOMRect} place
     * @param {boolean} isFaded
     */
    fill(box, {x, y, width, height}, isFaded) {
        const {context} = this;
        context.globalAlpha = isFaded ? 0.45 : 1;
        context.fillStyle = this.colour(box);
        context.fillRect(x, y, width > 2 ? width - 1 : width, height);
        context.globalAlpha = 1;
        if (width < LEAST_LABEL_WIDTH)
            return;
        context.fillStyle = this.ink;
        context.fillText(this.label(box.describe(), width - 8), x + 4, y + height / 2 + 1, width - 8);
    }

    /** @param {string} text */
    widthOf(text) {
        return /^[ -~…]*$/.test(text) ? text.length * this.letterWidth : this.context.measureText(text).width;
    }

    /**
     * The longest form of the name that fits, or else the start of the function's own word. A tag
     * would leave no room for that word.
     * @param {ProfileFunction} func
     * @param {number} room in pixels
     */
    label({short, shorter, bare: [bare = short]}, room) {
        const own = short.startsWith("[") ? short : bare.replace(/^.*::/, "");
        const forms = [short, ...shorter.filter(form => !/ #\w{6}$/.test(form)), own];
        const fitting = forms.find(form => this.widthOf(form) <= room);
        if (fitting !== undefined)
            return fitting;
        const letters = [...own].slice(0, room / this.letterWidth);
        while (letters.length && this.widthOf(`${letters.join("")}…`) > room)
            letters.pop();
        return `${letters.join("")}…`;
    }

    /**
     * @param {DOMRect} place
     * @param {string} colour
     * @param {number} thickness
     */
    outline({x, y, width, height}, colour, thickness) {
        this.context.strokeStyle = colour;
        this.context.lineWidth = thickness;
        this.context.strokeRect(x + thickness / 2, y + thickness / 2,
            Math.max(width - 1 - thickness, 0), height - thickness);
    }
}
