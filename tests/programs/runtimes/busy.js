// Computes for so long that start-up is a small part of the run, however slow it was.
function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

const end = 200000 + 8 * process.cpuUsage().user;
while (process.cpuUsage().user < end) fibonacci(24);
