// Two threads index made-up documents: deep inlining, and many distinct stacks.
// Usage: templates SECONDS
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <functional>
#include <future>
#include <iomanip>
#include <iterator>
#include <map>
#include <memory>
#include <numeric>
#include <queue>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <unordered_set>
#include <variant>
#include <vector>

namespace
{
using Token = std::variant<long, std::string>;
using Index = std::map<std::string, std::set<std::pair<int, int>>>;

std::string write_document(unsigned &seed)
{
	std::ostringstream text;

	for (int word = 0; word < 60; word++) {
		if (rand_r(&seed) % 3)
			text << std::string(1 + rand_r(&seed) % 4, char('a' + rand_r(&seed) % 26));
		else
			text << std::setw(6) << rand_r(&seed) % 100000;
		text << ' ';
	}
	return text.str();
}

std::deque<Token> tokenize(const std::string &document, const std::regex &token)
{
	std::deque<Token> tokens;

	std::transform(std::sregex_iterator(document.begin(), document.end(), token),
		       std::sregex_iterator(), std::back_inserter(tokens), [](const auto &match) {
			       return match[1].matched ? Token(std::stol(match[1]))
						       : Token(match.str());
		       });
	return tokens;
}

size_t rank(const Index &index, std::vector<long> &numbers)
{
	std::priority_queue<std::pair<size_t, std::string>> popular;

	for (const auto &[word, places] : index)
		popular.emplace(places.size(), word);
	std::sort(numbers.begin(), numbers.end(), std::greater<>());
	return popular.top().first +
	       std::unordered_set<long>(numbers.begin(), numbers.end()).size();
}
} // namespace

extern "C" size_t index_documents(unsigned seed)
{
	const std::regex token("([0-9]+)|[a-z]+");
	std::vector<long> numbers;
	Index index;

	for (int document = 0; document < 40; document++) {
		int position = 0;

		for (const Token &next : tokenize(write_document(seed), token)) {
			if (const long *number = std::get_if<long>(&next))
				numbers.push_back(*number);
			else
				index[std::get<std::string>(next)].emplace(document, position++);
		}
	}
	return rank(index, numbers);
}

#ifndef WITHOUT_MAIN
int main(int, char **argv)
{
	using Clock = std::chrono::steady_clock;
	const auto end =
		Clock::now() + std::chrono::duration<double>(std::strtod(argv[1], nullptr));
	const auto work = [end](unsigned seed) {
		while (Clock::now() < end)
			seed += index_documents(seed);
	};
	auto second = std::async(std::launch::async, work, 1);

	work(2);
}
#endif
