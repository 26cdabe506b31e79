// The data that data.h writes into the page, and the indexes that hold for any selection of it.
"use strict";

/**
 * @typedef {{label: string, text: string, meaning: string, notable: boolean}} Fact
 * @typedef {{heading: string, isTime: boolean, isSampled: boolean, isEstimate: boolean,
 *            hasStacks: boolean, total: number, facts: Fact[]}} ProfileEvent
 * @typedef {{name: string, process: string, pid: number, tid: number}} Thread
 * @typedef {{name: string, short: string, shorter: string[], bare: string[], module: string,
 *            isInlined: boolean, state: number}} ProfileFunction
 *     `short` fits a table, and `shorter` has ever narrower forms. `bare` has the name without
 *     template arguments and parameters, or several if functions share their code. `state` is 0
 *     but in the frames that name a state or what was waited for.
 * @typedef {{path: string, problem: string, text: Record<number, string>}} SourceFile has only some lines
 * @typedef {{start: number, end: number}} Slice
 * @typedef {Record<"kind" | "place" | "stake" | "evidence" | "advice", string> & {site: number} &
 *     Record<"source" | "within" | "inside" | "data" | "allocation", string | null>} Finding
 *     Its site is -1 if the page lacks it
 *
 * @typedef {object} ProfileData
 * @property {{summary: string, verdict: string | null, findings: Finding[]}} [explanation]
 * @property {ReportTable[]} tables
 * @property {string} command
 * @property {string[]} about
 * @property {string[]} warnings
 * @property {ProfileEvent[]} events
 * @property {number} firstEvent the one to open on
 * @property {Thread[]} threads
 * @property {string[]} regions such as "solve/exchange"
 * @property {ProfileFunction[]} functions
 * @property {SourceFile[]} files
 * @property {Slice[]} slices in order, in nanoseconds
 * @property {Record<"func" | "file" | "line" | "functionRow" | "lineRow", number[]>} sites in
 *     columns; -1 stands for no file. A function's row has the index of that function, and holds
 *     all that is inlined into it.
 * @property {Record<"parent" | "site", number[]>} nodes each after its parent; -1 stands for none
 * @property {Record<"node" | "event" | "thread" | "slice" | "state" | "samples" | "value" |
 *     "region" | "credited" | "isIdle", number[]>} entries thread and slice are both -1 if they are
 *     not known. A region is -1 for none, and that column is empty if there are none at all.
 *     The last two are empty without wall time. Tables give an entry's value to its credited node.
 *
 * @typedef {{file: number, line: number}} Line
 */

/** As enum hotline_state numbers them. Each is also the name of a colour. */
const STATES = ["unknown", "user", "kernel", "runnable", "blocked"];

/** A division of the call tree's nodes, by function or by line. */
class Grouping {
    /**
     * @param {Profile} profile
     * @param {Int32Array} groupOf
     * @param {number} count
     */
    constructor(profile, groupOf, count) {
        this.groupOf = groupOf;
        this.count = count;
        /** Marks the nodes with no caller in their own group, so that recursion counts once. */
        this.isOutermost = new Uint8Array(groupOf.length);
        const open = new Int32Array(count);
        for (let node = profile.firstRoot; node >= 0;) {
            this.isOutermost[node] = Number(open[groupOf[node]]++ === 0);
            let next = profile.firstChild[node];
            for (; next < 0 && node >= 0; node = profile.parent[node]) {
                open[groupOf[node]]--;
                next = profile.nextSibling[node];
            }
            node = next;
        }
    }
}

class Profile {
    /** @param {ProfileData} data */
    constructor(data) {
        this.data = data;
        this.parent = new Int32Array(data.nodes.parent);
        this.site = new Int32Array(data.nodes.site);
        this.func = this.site.map(site => data.sites.func[site]);
        this.nodeCount = this.parent.length;
        this.firstRoot = -1;
        this.firstChild = new Int32Array(this.nodeCount).fill(-1);
        this.nextSibling = new Int32Array(this.nodeCount);
        this.linkChildren();
        /** @type {Line[]} */
        this.lines = [];
        const functionRows = this.site.map(site => data.sites.functionRow[site]);
        this.byFunction = new Grouping(this, functionRows, data.functions.length);
        this.byLine = new Grouping(this, this.numberLines(), this.lines.length);
    }

    linkChildren() {
        for (let node = 0; node < this.nodeCount; node++) {
            const parent = this.parent[node];
            this.nextSibling[node] = parent < 0 ? this.firstRoot : this.firstChild[parent];
            if (parent < 0)
                this.firstRoot = node;
            else
                this.firstChild[parent] = node;
        }
    }

    /** Fills `lines`, and returns each node's index in it. */
    numberLines() {
        const {file, line, lineRow} = this.data.sites;
        /** @type {Map<number, number>} */
        const indexes = new Map();
        const bySite = lineRow.map((row, site) => {
            let index = indexes.get(row);
            if (index === undefined) {
                index = this.lines.push({file: file[site], line: line[site]}) - 1;
                indexes.set(row, index);
            }
            return index;
        });
        return this.site.map(site => bySite[site]);
    }

    /** @param {number} index of a line */
    lineName(index) {
        const {file, line} = this.lines[index];
        return file < 0 ? "[no line]" : `${baseName(this.data.files[file].path)}:${line}`;
    }

    /**
     * The indexes of a function's lines, with those inlined into it.
     * @param {number} func
     * @param {(node: number) => boolean} counts
     */
    linesWithin(func, counts) {
        /** @type {Set<number>} */
        const lines = new Set();
        for (let node = 0; func >= 0 && node < this.nodeCount; node++) {
            if ((this.func[node] === func || this.byFunction.groupOf[node] === func) && counts(node))
                lines.add(this.byLine.groupOf[node]);
        }
        return [...lines];
    }
}
