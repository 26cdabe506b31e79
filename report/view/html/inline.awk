# Copies an HTML file, with each style sheet and script that it names read from `folder`.
function inline(tag, name,    line, status) {
    print "<" tag ">"
    while ((status = (getline line < (folder "/" name))) > 0)
        print line
    if (status < 0) {
        print "cannot read " folder "/" name > "/dev/stderr"
        exit 1
    }
    print "</" tag ">"
}

BEGIN { FS = "\"" }
/^<link rel="stylesheet" href=/ { inline("style", $4); next }
/^<script src=/ { inline("script", $2); next }
{ print }
