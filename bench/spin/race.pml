/* The workload race of examples/workloads, with the same states. Define N.
 * A controller's place in its code stands for its status and its queue. */

byte winner;

active [N] proctype controller() {
	/* Write the shared object and the status, whose event enqueues this controller again. */
	winner = _pid + 1;
	/* The second reconcile has nothing to do. It is local, so SPIN's reduction applies. */
	skip;
end:	false
}
