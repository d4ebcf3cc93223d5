/*
 * A server that works in bursts, and a thread that holds its lock for 300 ms at each "s" on
 * standard input. An "i" is 300 ms in which every thread idles. It ends with its input.
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
#define PAUSE_US 300000

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t requests, replies;
static volatile long sink;

static NOINLINE void append_entry(void)
{
	pthread_mutex_lock(&lock);
	sink++;
	pthread_mutex_unlock(&lock);
	sink++;
}

static void *serve(void *unused)
{
	pthread_setname_np(pthread_self(), "cued server");
	while (!sem_wait(&requests)) {
		append_entry();
		sem_post(&replies);
	}
	return unused;
}

static void make_requests(void)
{
	for (int i = 0; i < 20; i++) {
		usleep(1000);
		sem_post(&requests);
		sem_wait(&replies);
	}
}

static NOINLINE void rotate_entries(void)
{
	pthread_mutex_lock(&lock);
	sem_post(&requests);
	usleep(PAUSE_US);
	pthread_mutex_unlock(&lock);
	sem_wait(&replies);
}

int main(void)
{
	pthread_t server;

	sem_init(&requests, 0, 0);
	sem_init(&replies, 0, 0);
	pthread_create(&server, NULL, serve, NULL);
	for (int cue; (cue = getchar()) != EOF;) {
		make_requests();
		if (cue == 's')
			rotate_entries();
		else
			usleep(PAUSE_US);
		make_requests();
	}
	return 0;
}
