package main

/*
#include <pthread.h>
extern void calledBack(void);
static void *run(void *unused) { calledBack(); return 0; }
static void callBackFromThread(void) { pthread_t thread; pthread_create(&thread, 0, run, 0); pthread_join(thread, 0); }
*/
import "C"

import "time"

//export calledBack
func calledBack() {
	time.Sleep(time.Millisecond)
}

func init() {
	more = append(more, func() { C.callBackFromThread() })
}
