/* A kernel's name as its author wrote it, from the symbol that C++ made of it. */
#ifndef REPLAY_SYMBOL_H
#define REPLAY_SYMBOL_H

/* Without its parameters and template arguments. Any other text comes back as it is, on one line.
 */
char *symbol_readable(const char *symbol);

#endif
