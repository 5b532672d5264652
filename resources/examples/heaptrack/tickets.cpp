// A ticket office. It keeps the latest seat maps, and should forget a booking once it is paid.
#include <chrono>
#include <deque>
#include <map>
#include <string>
#include <thread>
#include <vector>

struct Office {
    std::map<int, std::string> bookings;
    std::deque<std::vector<char>> seat_maps;

    void book(int number) {
        bookings[number] = std::string(3000, 'b');
    }

    void pay(int number, bool fixed) {
        if (fixed || number % 2) bookings.erase(number);  // Half of them stay.
    }

    void draw_seats() {
        std::vector<char> canvas(60000, '.');
        seat_maps.emplace_back(canvas.begin(), canvas.begin() + 8000);
        if (seat_maps.size() > 200) seat_maps.pop_front();
    }
};

int main(int count, char **) {
    Office office;
    for (int number = 0; number < 3000; number++) {
        office.book(number);
        office.draw_seats();
        office.pay(number - 10, count > 1);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}
