# Turns a program's help texts, as describe-programs.sh joins them, into a man page.

function roff(text,    escaped, i, c) {
    escaped = text ~ /^[.']/ ? "\\&" : ""
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        escaped = escaped (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c)
    }
    # A long list of choices may break between them.
    gsub(/\|/, "|\\:", escaped)
    return escaped
}

function add(line) { page = page line "\n" }

function end_examples() {
    if (in_examples)
        add(".fi")
    in_examples = 0
}

/^@ / {
    end_examples()
    topic = substr($0, 3)
    next
}

/^Usage: / {
    add(topic == "" ? ".SH SYNOPSIS" : ".SH \"" roff(toupper(program " " topic)) "\"")
    add(".B " roff(substr($0, 8)))
    add(topic == "" ? ".SH DESCRIPTION" : ".PP")
    next
}

/^$/ { next }

/^[A-Z].*:$/ {
    end_examples()
    title = roff(substr($0, 1, length($0) - 1))
    add(topic == "" ? ".SH \"" toupper(title) "\"" : ".SS \"" title "\"")
    in_examples = title == "Examples"
    if (in_examples)
        add(".nf")
    next
}

in_examples {
    add(roff(substr($0, 3)))
    next
}

# A flag, command or pass, and after two or more spaces its meaning. That may also be on the next line.
/^  [^ ]/ {
    entry = substr($0, 3)
    gap = index(entry, "  ")
    add(".TP")
    add("\\fB" roff(gap ? substr(entry, 1, gap - 1) : entry) "\\fR")
    $0 = gap ? substr(entry, gap) : ""
}

{
    sub(/^ +/, "")
    if (purpose == "") {
        purpose = tolower(substr($0, 1, 1)) substr($0, 2)
        sub(/\.( .*)?$/, "", purpose)
    }
    if ($0 != "")
        add(roff($0))
}

END {
    end_examples()
    print ".TH " roff(toupper(program)) " 1 \"\" \"pgokit " version "\""
    print ".ad l\n.nh\n.SH NAME\n" roff(program) " \\- " roff(purpose)
    print page ".SH \"SEE ALSO\""
    count = split(family, programs, " ")
    for (i = 1; i <= count; i++)
        if (programs[i] != program)
            print ".BR " roff(programs[i]) " (1),"
    print "and the manual in share/doc/pgokit."
}
