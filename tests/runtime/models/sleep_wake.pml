/*
 * The sleep/wake protocol of runtime/src/execution/parking_lot.hpp, with the thread's loop of help.cpp.
 *
 * Every task blocks for good, so each piece of work needs a worker of its own, and a single lost wake-up leaves work
 * beside a sleeper. The check is that no run comes to rest in that state. One piece of work is of an early epoch, which
 * a thread in `sync` must take if no worker is left. Naps are left out. Each statement is one sequentially consistent
 * step; d_step is a section under the list's lock.
 *
 * Defining one of these breaks one rule, and the check must then fail:
 *   NO_SECOND_LOOK   a worker parks without looking for work again
 *   READ_FIRST       a producer reads the counts before it publishes
 *   NO_HAND_OVER     a searcher that found work wakes nobody for the rest
 *   QUIET_THIEF      a thief queues its surplus and wakes nobody
 *   PICKY_RELIES     a producer leaves the thread in `sync` asleep if someone searches
 *   OPEN_MAILBOX     a worker goes to sleep with its mailbox open
 *   QUIET_ARRIVAL    a thread that comes for a vacancy looks for work without being a searcher
 */

/* All at once is too large to search, so sleep_wake_picky.pml trades a worker for the mailboxes and the sync. */
#ifndef WITH_ALL
#define WITH_ALL false
#define WORKERS 3
#define WORK 3
#endif
/* In sleep_wake_vacant.pml the sleepers are vacancies. */
#ifndef ARE_VACANT
#define ARE_VACANT false
#endif
#define CLOSED 0
#define OPEN 1
#define DELIVERED 2

byte queued = 0;    /* In some queue. */
byte unpublished = WORK;
byte sleepers = 0;
byte searchers = 0;
bool is_listed[WORKERS];
bool signalled[WORKERS]; /* The parker keeps a signal until it is consumed. */

byte mailbox[WORKERS];
bool early_is_queued = false;
bool picky_is_listed = false;

#define has_work (queued > 0 || early_is_queued)
#define needs_searcher (sleepers > 0 && searchers == 0)

inline unlist(which) {
  sleepers--;
  searchers = searchers + !ARE_VACANT;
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

/* What has come meanwhile is published again. */
inline close_mailbox() {
  d_step { surplus = (mailbox[_pid] == DELIVERED); mailbox[_pid] = CLOSED }
  if
  :: surplus -> d_step { queued++; surplus = 0 }; announce()
  :: else
  fi
}

active [WORKERS] proctype worker() {
  bool searching = false;
  byte surplus = 0;
  byte woken = 0;
  do
  :: d_step { queued > 0 -> queued-- } -> break
  :: d_step { early_is_queued -> early_is_queued = false } -> break
  :: d_step { WITH_ALL && mailbox[_pid] == CLOSED -> mailbox[_pid] = OPEN }
  :: d_step { mailbox[_pid] == DELIVERED -> mailbox[_pid] = CLOSED } -> break
  :: d_step { queued > 1 -> surplus = queued - 1; queued = 0 } ->
     d_step { queued = queued + surplus; surplus = 0 }
#ifndef QUIET_THIEF
     announce();
#endif
     break
  :: !searching && sleepers > 0 -> searchers++; searching = true
  :: true -> /* The spin budget may run out at any time, even with work in sight. */
#ifndef OPEN_MAILBOX
     close_mailbox();
#endif
     d_step {
       is_listed[_pid] = true;
       sleepers++;
       searchers = searchers - searching
     }
#ifndef NO_SECOND_LOOK
     if
     :: needs_searcher ->
        if
        :: has_work ->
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
     if
     :: !ARE_VACANT -> searching = true
#ifndef QUIET_ARRIVAL
     :: ARE_VACANT && sleepers > 0 -> searchers++; searching = true
#endif
     :: else -> searching = false
     fi
  od;

  close_mailbox();
  if
  :: searching ->
     searchers--;
#ifndef NO_HAND_OVER
     if
     :: needs_searcher ->
        if
        :: has_work -> wake_one()
        :: else
        fi
     :: else
     fi
#endif
  :: else
  fi
  /* It is in its task now, for good. */
}

/* Thieves are producers too, and race with these. */
active proctype producer() {
  byte woken = 0;
  do
  :: d_step { unpublished > 0 -> unpublished-- } ->
     if
     :: d_step { mailbox[0] == OPEN -> mailbox[0] = DELIVERED }
     :: d_step { mailbox[1] == OPEN -> mailbox[1] = DELIVERED }
     :: true ->
#ifdef READ_FIRST
        announce();
        queued++
#else
        queued++;
        announce()
#endif
     fi
  :: break
  od
}

active proctype early_producer() {
  byte woken = 0;
  if
  :: WITH_ALL -> early_is_queued = true;
#ifdef PICKY_RELIES
     if
     :: searchers == 0 -> picky_is_listed = false
     :: else
     fi;
#else
     picky_is_listed = false;
#endif
     announce()
  :: skip
  fi
}

active proctype picky() {
  WITH_ALL;
  do
  :: d_step { early_is_queued -> early_is_queued = false } -> break
  :: picky_is_listed = true;
     if
     :: early_is_queued -> picky_is_listed = false
     :: else -> !picky_is_listed
     fi
  od
}

active proctype at_rest() {
  timeout -> assert((queued == 0 || sleepers == 0) && !early_is_queued && mailbox[0] != DELIVERED && mailbox[1] != DELIVERED)
}
