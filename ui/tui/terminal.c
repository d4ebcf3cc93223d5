#include "ui/tui/terminal.h"

#include "ui/tui/style.h"
#include "util/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

/* Standard input may be carrying the recording. */
#define KEYBOARD "/dev/tty"
#define ESCAPE_DELAY_MS 25
#define MOUSE_OFF "\033[?1006;1000l"

static const int fatal_signals[] = { SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
				     SIGXCPU, SIGILL, SIGABRT, SIGFPE,	SIGSEGV, SIGBUS };

/* What the signal handler needs, because it may not call ncurses. */
static struct {
	volatile sig_atomic_t armed;
	struct termios modes;
	char sequence[256];
	struct sigaction previous[ARRAY_SIZE(fatal_signals)];
} rescue;

static void restore_terminal(void)
{
	if (!rescue.armed)
		return;
	rescue.armed = false;
	if (write(STDOUT_FILENO, rescue.sequence, strlen(rescue.sequence)) >= 0)
		tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
}

static void restore_handlers(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &rescue.previous[i], NULL);
}

static void on_fatal_signal(int number, siginfo_t *details, void *context UNUSED)
{
	const int cause = errno;

	restore_terminal();
	restore_handlers();
	errno = cause;
	/* A bad access repeats itself, and so the next handler learns its address. */
	if (number != SIGSEGV || details->si_code != SEGV_MAPERR)
		raise(number);
}

/* Before ncurses starts, so that it leaves these signals alone. */
static void catch_fatal_signals(void)
{
	const struct sigaction action = { .sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO };

	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		sigaction(fatal_signals[i], NULL, &rescue.previous[i]);
		if (rescue.previous[i].sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
	}
}

static const char *or_nothing(const char *capability)
{
	return capability ? capability : "";
}

static void arm_rescue(void)
{
	snprintf(rescue.sequence, sizeof(rescue.sequence), "%s%s%s%s%s", key_mouse ? MOUSE_OFF : "",
		 or_nothing(exit_attribute_mode), or_nothing(cursor_normal),
		 or_nothing(keypad_local), exit_ca_mode ? exit_ca_mode : "\r\n");
	rescue.armed = true;
	atexit(restore_terminal);
}

bool terminal_is_usable(void)
{
	int status;

	if (!isatty(STDOUT_FILENO) || setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return false;

	const bool can_move = cursor_address;
	const int keyboard = open(KEYBOARD, O_RDONLY | O_CLOEXEC);

	del_curterm(cur_term);
	return keyboard >= 0 && !close(keyboard) && can_move;
}

struct error *terminal_open(struct terminal *terminal, bool colour)
{
	if (!terminal_is_usable())
		return error_new(ERR_UNSUPPORTED,
				 "the browser needs a terminal, and a TERM that describes it");
	terminal->keyboard = fopen(KEYBOARD, "re");
	if (!terminal->keyboard)
		return error_os("cannot open " KEYBOARD);
	tcgetattr(STDOUT_FILENO, &rescue.modes);
	catch_fatal_signals();
	terminal->screen = allocated(newterm(NULL, stdout, terminal->keyboard));
	arm_rescue();

	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	/* Multiplexers send these whatever TERM says. */
	define_key("\033[1~", KEY_HOME);
	define_key("\033[4~", KEY_END);
	set_escdelay(ESCAPE_DELAY_MS);
	mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
	if (colour)
		style_start_colour();
	return NULL;
}

void terminal_close(struct terminal *terminal)
{
	endwin();
	rescue.armed = false;
	restore_handlers();
	delscreen(terminal->screen);
	fclose(terminal->keyboard);
}

static int read_key(bool wait)
{
	wint_t key;
	int kind;

	nodelay(stdscr, !wait);
	do {
		errno = 0;
		kind = get_wch(&key);
	} while (kind == ERR && wait && (errno == EINTR || errno == EILSEQ));

	if (kind == ERR)
		return wait ? KEY_HUNG_UP : KEY_NONE;
	if (kind == KEY_CODE_YES)
		return key == KEY_ENTER ? '\n' : (int)key;
	return key < 0x80 ? (int)key : KEY_WIDE_BASE + (int)key;
}

/* After an Esc: drops the rest of a key that TERM does not describe. False if there is none. */
static bool skip_control_sequence(void)
{
	nodelay(stdscr, true);

	int byte = getch();

	if (byte != '[') {
		if (byte != ERR)
			ungetch(byte);
		return false;
	}
	do {
		byte = getch();
	} while (byte != ERR && byte < '@');
	return true;
}

int terminal_read_key(bool wait)
{
	int key;

	do {
		key = read_key(wait);
	} while (key == KEY_ESCAPE && skip_control_sequence());
	return key;
}

int terminal_await_key(const struct terminal *terminal, int milliseconds)
{
	struct pollfd keyboard = { fileno(terminal->keyboard), POLLIN };
	const int key = terminal_read_key(false);

	if (key != KEY_NONE)
		return key;
	if (poll(&keyboard, 1, milliseconds) > 0 && keyboard.revents & (POLLHUP | POLLERR))
		return KEY_HUNG_UP;
	return terminal_read_key(false);
}
