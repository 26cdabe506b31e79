// What a search finds. A function's name means that function alone, as in `report --callers`:
// "malloc" must count neither _int_malloc nor all of malloc.c.
"use strict";

/**
 * As the command line's patterns: * and ? are wildcards. Only the last * is ever tried again, which
 * a regular expression would not keep to, and the pattern may come from a link.
 * @param {string[]} pattern its characters
 * @param {string} name
 */
function matchesPattern(pattern, name) {
    const letters = [...name];
    let at = 0, star = -1, resume = 0;
    for (let i = 0; i < letters.length;) {
        if (pattern[at] === "*") {
            star = at++;
            resume = i;
        } else if (pattern[at] === "?" || pattern[at] === letters[i]) {
            at++;
            i++;
        } else if (star >= 0) {
            at = star + 1;
            i = ++resume;
        } else
            return false;
    }
    return pattern.slice(at).every(letter => letter === "*");
}

/**
 * The names by which hotline_filter_passes_function knows a function.
 * @param {ProfileFunction} func
 */
function namesOf({name, short, shorter, bare}) {
    const tails = bare.flatMap(one =>
        [...one.matchAll(/[: ]/g)].map(({index = 0}) => one.slice(index + 1)));
    return [name, short, ...shorter, ...name.replace(/ \[same code\]$/, "").split(" | "), ...bare, ...tails];
}

class Search {
    /**
     * @param {Profile} profile
     * @param {string} text not empty
     */
    constructor(profile, text) {
        this.profile = profile;
        this.text = text;
        const {functions, files, sites} = profile.data, pattern = [...text], wanted = text.toLowerCase();
        const has = (/** @type {string} */ name) => name.toLowerCase().includes(wanted);
        const hasWildcard = /[*?]/.test(text);
        const containing = functions.map(({name}) => has(name));
        const named = functions.map(func =>
            namesOf(func).some(name => hasWildcard ? matchesPattern(pattern, name) : name === text));
        const inFile = files.map(({path}) => has(baseName(path)));
        const inModule = functions.map(({module}) => has(baseName(module)));
        /** @type {"named" | "containing" | "place"} the first of these that finds anything */
        this.kind = named.includes(true) ? "named" : containing.includes(true) ? "containing" : "place";
        const found = {named, containing, place: inModule}[this.kind];
        /** The nodes that count. */
        this.nodes = this.mark(site => found[sites.func[site]] || (this.kind === "place" && inFile[sites.file[site]]));
        /** Tables also offer the functions with longer names. */
        this.listed = this.kind !== "named" ? this.nodes :
            this.mark(site => named[sites.func[site]] || containing[sites.func[site]]);
    }

    /** @param {(site: number) => boolean} isFound */
    mark(isFound) {
        const bySite = this.profile.data.sites.func.map((_, site) => isFound(site) ? 1 : 0);
        return new Uint8Array(this.profile.site.map(site => bySite[site]));
    }

    /**
     * The function found that has the largest value, or -1.
     * @param {Selected} selected
     */
    hottest({total}) {
        const {func, parent, data} = this.profile, sums = new Float64Array(data.functions.length);
        this.nodes.forEach((isFound, node) => {
            if (isFound && func[parent[node]] !== func[node])
                sums[func[node]] += total[node];
        });
        return indexOfLargest(sums);
    }

    /** @param {Selected} selected */
    describe(selected) {
        const value = selected.valueUnder(this.nodes);
        if (this.kind === "place" && !this.nodes.includes(1))
            return `No function, file or module matches “${this.text}”`;
        const what = {
            named: this.text,
            containing: `functions with “${this.text}” in their name`,
            place: `files and modules with “${this.text}” in their name`,
        }[this.kind];
        return `${selected.event.heading} ${selected.event.hasStacks ? "in and under" : "in"} ${what}: ` +
            `${valueText(selected.event, value)}, ${shareText(selected.event, value, selected.value)}`;
    }
}
