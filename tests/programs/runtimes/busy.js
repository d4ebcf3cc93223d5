// Computes for a third of a second of CPU time.
function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

while (process.cpuUsage().user < 350000) fibonacci(24);
