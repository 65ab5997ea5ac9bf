# Turns a program's help texts, as describe-programs.sh joins them, into its completion for bash.

/^@ / {
    topic = substr($0, 3)
    topics[++count] = topic
    words[topic] = words[topic] "--help"
    if (topic ~ / --sample$/)
        words[$2] = words[$2] " --sample"
}

/^[A-Z].*:$/ { section = $0 }

section == "Commands:" && /^  [a-z]/ { words[topic] = words[topic] " " $1 }

section != "Examples:" && /^  -/ {
    flag = $1 ~ /,$/ ? $2 : $1
    sub(/=.*/, "", flag)
    words[topic] = words[topic] " " flag
}

END {
    name = "_" program
    gsub(/-/, "_", name)
    print name "() {"
    print "  local word=${COMP_WORDS[COMP_CWORD]} topic= words"
    if (count > 1) {
        print "  ((COMP_CWORD > 1)) && topic=${COMP_WORDS[1]}"
        print "  [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *-sample\\ * ]] && topic+=' --sample'"
    }
    print "  case $topic in"
    for (i = 1; i <= count; i++)
        print "  '" topics[i] "') words='" words[topics[i]] "' ;;"
    print "  esac"
    print "  # Flags take one dash or two. Anything else, but for a command, is a file."
    print "  [[ $word == -[a-z]* ]] && words=${words//--/-}"
    print "  COMPREPLY=()"
    print "  if [[ $word == -* " (count > 1 ? "|| $COMP_CWORD == 1 " : "") "]]; then"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
    print "  fi"
    print "}"
    print "complete -o default -o bashdefault -F " name " " program
}
