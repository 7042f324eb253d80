/* sleep_wake.pml, with threads that leave where a worker would park, and are no searchers until they come again. */

#define ARE_VACANT true

#include "sleep_wake.pml"
