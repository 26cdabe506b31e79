// Names and numbers as text. Numbers are written as the terminal reports write them.
"use strict";

const COUNT_FORMAT = new Intl.NumberFormat("en-US");

/** @param {number} count */
function countText(count) {
    return COUNT_FORMAT.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function pluralText(count, noun) {
    return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} ns */
function durationText(ns) {
    if (ns >= 1e9)
        return `${(ns / 1e9).toFixed(2)} s`;
    if (ns >= 1e6)
        return `${(ns / 1e6).toFixed(1)} ms`;
    return ns >= 1e3 ? `${(ns / 1e3).toFixed(1)} µs` : `${ns} ns`;
}

/** @param {number} ns since the recording began */
function momentText(ns) {
    return `${Number((ns / 1e9).toFixed(3))} s`;
}

/**
 * @param {ProfileEvent} event
 * @param {number} value
 */
function valueText(event, value) {
    return event.isTime ? durationText(value) : countText(value);
}

/**
 * A share that is neither nothing nor all never rounds to 0.0 or 100.0.
 * @param {number} part
 * @param {number} whole
 */
function shareText(part, whole) {
    const percent = whole ? 100 * part / whole : 0;
    if (percent > 0 && percent < 0.05)
        return "<0.1%";
    return `${(part < whole ? Math.min(percent, 99.9) : percent).toFixed(1)}%`;
}

/** @param {string} path */
function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {ProfileFunction} func */
function placeText({module, isInlined}) {
    return (isInlined ? "inlined in " : "") + baseName(module);
}
