/*
 * The sleep/wake protocol of runtime/src/schedulers/idle_workers.hpp, with the worker's loop of pool.cpp.
 *
 * Every task blocks for good, so each piece of work needs a worker of its own, and a single lost wake-up leaves work
 * beside a sleeper. The check is that no run comes to rest in that state. Each statement is one sequentially
 * consistent step; d_step is a section under the list's lock.
 *
 * Defining one of these breaks one rule, and the check must then fail:
 *   NO_SECOND_LOOK   a worker parks without looking for work again
 *   READ_FIRST       a producer reads the counts before it publishes
 *   NO_HAND_OVER     a searcher that found work wakes nobody for the rest
 *   QUIET_THIEF      a thief queues its surplus and wakes nobody
 */

#define WORKERS 3
#define WORK 3

byte queued = 0;    /* In some queue. */
byte unpublished = WORK;
byte sleepers = 0;
byte searchers = 0;
bool is_listed[WORKERS];
bool signalled[WORKERS]; /* The parker keeps a signal until it is consumed. */

#define needs_searcher (sleepers > 0 && searchers == 0)

inline unlist(which) {
  sleepers--;
  searchers++;
  is_listed[which] = false
}

inline wake_one() {
  d_step {
    woken = 0;
    do
    :: woken < WORKERS && !is_listed[woken] -> woken++
    :: else -> break
    od;
    if
    :: woken < WORKERS -> unlist(woken)
    :: else
    fi
  }
  d_step {
    if
    :: woken < WORKERS -> signalled[woken] = true
    :: else
    fi;
    woken = 0
  }
}

inline announce() {
  if
  :: needs_searcher -> wake_one()
  :: else
  fi
}

active [WORKERS] proctype worker() {
  bool searching = false;
  byte surplus = 0;
  byte woken = 0;
  do
  :: d_step { queued > 0 -> queued-- } -> break
  :: d_step { queued > 1 -> surplus = queued - 1; queued = 0 } ->
     d_step { queued = queued + surplus; surplus = 0 }
#ifndef QUIET_THIEF
     announce();
#endif
     break
  :: !searching && sleepers > 0 -> searchers++; searching = true
  :: true -> /* The spin budget may run out at any time, even with work in sight. */
     d_step {
       is_listed[_pid] = true;
       sleepers++;
       searchers = searchers - searching
     }
#ifndef NO_SECOND_LOOK
     if
     :: needs_searcher ->
        if
        :: queued > 0 ->
           d_step {
             if
             :: is_listed[_pid] -> unlist(_pid)
             :: else
             fi
           }
        :: else
        fi
     :: else
     fi;
#endif
     do
     :: is_listed[_pid] -> d_step { signalled[_pid] -> signalled[_pid] = false }
     :: else -> break
     od;
     searching = true
  od;

  if
  :: searching ->
     searchers--;
#ifndef NO_HAND_OVER
     if
     :: needs_searcher ->
        if
        :: queued > 0 -> wake_one()
        :: else
        fi
     :: else
     fi
#endif
  :: else
  fi
  /* It is in its task now, for good. */
}

/* Thieves are producers too, and race with this one. */
active proctype producer() {
  byte woken = 0;
  do
  :: d_step { unpublished > 0 -> unpublished-- } ->
#ifdef READ_FIRST
     announce();
     queued++
#else
     queued++;
     announce()
#endif
  :: break
  od
}

active proctype at_rest() {
  timeout -> assert(queued == 0)
}
