// The flame graph's tree. A box finds its children when first asked, so the work follows what is
// wide enough to see and not the size of the profile.
"use strict";

/** @type {ProfileFunction} */
const EVERYTHING = {name: "all", short: "all", shorter: [], bare: [], module: "", isInlined: false, state: 0};

class Box {
    /**
     * @param {Selected} selected
     * @param {boolean} inverted
     * @param {Box | null} parent
     * @param {number} func -1 for the root
     */
    constructor(selected, inverted, parent, func) {
        this.selected = selected;
        this.inverted = inverted;
        this.parent = parent;
        this.func = func;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : 0;
        /** The sum of all that lies to the left. */
        this.offset = 0;
        this.value = parent ? 0 : selected.value;
        /** @type {number[]} the nodes that this box merges */
        this.nodes = [];
        /** @type {number[]} what each of them brings */
        this.weights = [];
        /** @type {Box[] | null} */
        this.knownChildren = null;
    }

    /** @param {(node: number, weight: number) => void} visit */
    visitNextNodes(visit) {
        const {profile, self, total} = this.selected;
        const visitSiblings = (/** @type {number} */ first) => {
            for (let node = first; node >= 0; node = profile.nextSibling[node])
                visit(node, total[node]);
        };
        if (this.inverted && this.parent)
            this.nodes.forEach((node, i) => visit(profile.parent[node], this.weights[i]));
        else if (this.inverted)
            self.forEach((weight, node) => visit(node, weight));
        else if (this.parent)
            this.nodes.forEach(node => visitSiblings(profile.firstChild[node]));
        else
            visitSiblings(profile.firstRoot);
    }

    /** @returns {Box[]} the widest first */
    children() {
        if (this.knownChildren)
            return this.knownChildren;
        /** @type {Map<number, Box>} */
        const byFunction = new Map();
        this.visitNextNodes((node, weight) => {
            if (node < 0 || !weight)
                return;
            const func = this.selected.profile.func[node];
            let child = byFunction.get(func);
            if (!child)
                byFunction.set(func, child = new Box(this.selected, this.inverted, this, func));
            child.nodes.push(node);
            child.weights.push(weight);
            child.value += weight;
        });
        this.knownChildren = [...byFunction.values()].sort((a, b) => b.value - a.value || a.func - b.func);
        let offset = this.offset;
        for (const child of this.knownChildren) {
            child.offset = offset;
            offset += child.value;
        }
        return this.knownChildren;
    }

    /** From the root down to this box. */
    path() {
        /** @type {Box[]} */
        const boxes = [];
        for (let box = /** @type {Box | null} */ (this); box; box = box.parent)
            boxes.push(box);
        return boxes.reverse();
    }

    /**
     * The box below this one at the end of a chain of calls, or the nearest.
     * @param {number[]} functions
     */
    descendant(functions) {
        let box = /** @type {Box} */ (this);
        for (const func of functions) {
            const child = box.children().find(candidate => candidate.func === func);
            if (!child)
                break;
            box = child;
        }
        return box;
    }

    /**
     * The rows to show when this box fills the width, each from left to right.
     * @param {number} leastValue of a box that can be seen
     */
    rows(leastValue) {
        const rows = this.path().map(box => [box]);
        for (;;) {
            const row = rows[rows.length - 1].flatMap(
                box => box.children().filter(child => child.value >= leastValue));
            if (!row.length)
                return rows;
            rows.push(row);
        }
    }

    /** @returns {ProfileFunction} */
    describe() {
        return this.parent ? this.selected.profile.data.functions[this.func] : EVERYTHING;
    }
}
