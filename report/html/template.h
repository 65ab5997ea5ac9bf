/* page/index.html with its style sheet and scripts in it. The build generates the definition. */
#pragma once

#include "support/bytes.h"

extern const Bytes html_template;

/* Where the data goes. */
#define HTML_DATA_MARK "<!-- data -->"
