package com.example.expenses;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingLong;

import java.time.YearMonth;
import java.util.List;
import java.util.Map;
import org.springframework.web.bind.annotation.*;

@RestController
public class SummaryController {
    public record Summary(long totalCents, Map<String, Long> byCategory) {}

    private final ExpenseRepository expenses;

    public SummaryController(ExpenseRepository expenses) {
        this.expenses = expenses;
    }

    @GetMapping("/api/summary")
    public Summary summary(@RequestParam YearMonth month) {
        List<Expense> spent = expenses.findByDateBetween(month.atDay(1), month.atEndOfMonth());
        return new Summary(
                spent.stream().mapToLong(Expense::getCents).sum(),
                spent.stream().collect(groupingBy(Expense::getCategory, summingLong(Expense::getCents))));
    }
}
