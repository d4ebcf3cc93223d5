/* perfscope's main(), renamed at build time so that a test can run many commands in one process. */
#pragma once

int perfscope_main(int argc, char **argv);
