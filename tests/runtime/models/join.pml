/*
 * The hand-over of a join's parts: Frame in runtime/src/execution/frame.hpp, take_half in stealing.cpp, and the wait
 * for thieves in loops.cpp and help.cpp.
 *
 * An owner makes two joins of three parts, one after the other in the same frame, while two thieves try to steal. A
 * thief's first look may be stale by a whole join. The checks are that each part runs exactly once, and inside its own
 * join, and that the owner never rests asleep. The naps that would rescue it are left out. Each statement is one
 * sequentially consistent step.
 *
 * Defining one of these breaks one rule, and the check must then fail:
 *   PLAIN_CLAIM        the owner takes a part back with a load and a store
 *   READ_BEFORE_LOCK   a thief trusts the loop that it saw before it had the lock
 *   POP_WHILE_LOCKED   the owner takes a locked frame for an empty one
 *   NOTIFY_FIRST       a thief looks for a sleeping owner before it reports
 *   NO_SECOND_LOOK     the owner parks without looking at the reports again
 */

#define JOINS 2
#define PARTS 3
#define LOCKED 255

/* The frame. */
byte left = 0;
byte end = 0;
byte loop = 0;
byte finished_by_thieves = 0;

/* The owner's latch. */
bool may_sleep = false;
bool signalled = false;

byte runs[JOINS * PARTS];
byte returned = 0; /* Joins that have. */

inline run_part(its_join, part) {
  d_step {
    assert(its_join == returned);
    runs[its_join * PARTS + part]++
  }
}

#define all_reported (finished_by_thieves == PARTS - end)

active proctype owner() {
  byte next = 0;
  byte seen = 0;
  do
  :: returned == JOINS -> break
  :: else ->
     loop = returned;
     end = PARTS;
     left = PARTS - 1;
     run_part(returned, 0);
     next = 1;
     do
     :: seen = left;
        if
        :: seen == 0 -> break
#ifdef POP_WHILE_LOCKED
        :: seen == LOCKED -> break
#else
        :: seen == LOCKED -> left != LOCKED
#endif
        :: else ->
#ifdef PLAIN_CLAIM
           left = seen - 1; run_part(returned, next); next++
#else
           if
           :: d_step { left == seen -> left-- } -> run_part(returned, next); next++
           :: left != seen
           fi
#endif
        fi
     od;
     do
     :: all_reported -> break
     :: else ->
        may_sleep = true;
        if
#ifndef NO_SECOND_LOOK
        :: all_reported
#endif
        :: else -> d_step { signalled -> signalled = false }
        fi;
        may_sleep = false
     od;
     atomic {
       finished_by_thieves = 0;
       assert(runs[returned * PARTS] == 1 && runs[returned * PARTS + 1] == 1 && runs[returned * PARTS + 2] == 1);
       returned++
     }
  od
}

inline notify() {
  if
  :: may_sleep -> signalled = true
  :: else
  fi
}

active [2] proctype thief() {
  byte seen = 0;
  byte taken = 0;
  byte first = 0;
  byte its_loop = 0;
  do
  :: d_step { left != 0 && left != LOCKED -> seen = left }
#ifdef READ_BEFORE_LOCK
     its_loop = loop;
#endif
     if
     :: d_step { left == seen -> left = LOCKED } ->
#ifndef READ_BEFORE_LOCK
        its_loop = loop;
#endif
        if
        :: taken = 0 /* It is not this thief's to take. */
        :: taken = 1
        :: taken = seen
        fi;
        d_step { end = end - taken; first = end }
        left = seen - taken;
        if
        :: taken == 0
        :: else ->
           run_part(its_loop, first);
           if
           :: taken == 2 -> run_part(its_loop, first + 1)
           :: else
           fi;
#ifdef NOTIFY_FIRST
           notify();
           finished_by_thieves = finished_by_thieves + taken
#else
           finished_by_thieves = finished_by_thieves + taken;
           notify()
#endif
        fi
     :: left != seen
     fi;
     d_step { seen = 0; taken = 0; first = 0; its_loop = 0 }
  od
}

active proctype at_rest() {
  timeout -> assert(returned == JOINS)
}
