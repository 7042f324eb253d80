/* sleep_wake.pml, with mailboxes and a thread in `sync`. */

#define WITH_ALL true
#define WORKERS 2
#define WORK 2

#include "sleep_wake.pml"
