# Writes FOLDER/index.html to OUTPUT as C, with each style sheet and script in place of the tag that names it.
file(READ ${FOLDER}/index.html page)
string(REGEX MATCHALL "<link rel=\"stylesheet\" href=\"[^\"]+\">|<script src=\"[^\"]+\"></script>" tags "${page}")
foreach(tag ${tags})
  string(REGEX MATCH "[a-z.]+\\.(css|js)" name "${tag}")
  set(element script)
  set(path ${FOLDER}/${name})
  if(CMAKE_MATCH_1 STREQUAL "css")
    set(element style)
  elseif(name STREQUAL "dagre.min.js")
    set(path "${DAGRE}")
  endif()
  set(text "")
  if(path)
    file(READ ${path} text)
  endif()
  string(REPLACE "${tag}" "<${element}>\n${text}</${element}>" page "${page}")
endforeach()

string(HEX "${page}" digits)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
file(WRITE ${OUTPUT} "#include \"report/html/template.h\"
static const unsigned char page[] = {${bytes}};
const Bytes html_template = {(const char *)page, sizeof page};
")
