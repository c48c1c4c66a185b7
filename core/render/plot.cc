#include "core/render/plot.h"

#include <cairo.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include "core/base/text.h"
#include "core/render/report_document.h"

namespace gpualert {
namespace {

// In the page's pixels. The picture has twice as many each way, for a phone's screen.
constexpr int kWidth = 480;
constexpr int kHeight = 250;
constexpr int kDensity = 2;
constexpr double kLeft = 84;
constexpr double kRight = kWidth - 24;
constexpr double kTop = 28;
constexpr double kBottom = kHeight - 48;
constexpr double kLargestValue = 1e100;  // keeps every sum and product below finite

constexpr uint32_t kInk = 0x424a53;
constexpr uint32_t kGrid = 0xdfe4e9;
constexpr uint32_t kAlarm = 0xcf222e;
constexpr std::array<uint32_t, 6> kCurveColours = {0x0969da, 0xd97706, 0x1a7f37,
                                                   0xbf3989, 0x8250df, 0x6e7781};

// Maps values to pixels along one side.
class Axis {
 public:
  Axis(double low, double high, bool logarithmic, double from, double to)
      : logarithmic_(logarithmic), low_(Warp(low)), high_(Warp(high)), from_(from), to_(to) {
    if (high_ - low_ <= std::max(std::abs(low_) * 1e-6, 1e-100)) {
      const double pad = std::max(std::abs(low_) * 0.1, 1e-3);
      low_ -= pad;
      high_ += pad;
    }
  }

  double Pixel(double value) const {
    return from_ + (Warp(value) - low_) / (high_ - low_) * (to_ - from_);
  }

  // About five round values, at least `least_step` apart.
  std::vector<double> Ticks(double least_step) const {
    const double rough = std::max((high_ - low_) / 5, logarithmic_ ? 1 : least_step);
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double ratio = rough / power;
    const double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
    std::vector<double> ticks;
    for (int i = 0; i < 8; ++i) {
      const double tick = (std::ceil(low_ / step) + i) * step;
      if (tick <= high_ + step * 1e-6) ticks.push_back(logarithmic_ ? std::pow(10, tick) : tick);
    }
    return ticks;
  }

 private:
  double Warp(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_;
  double low_, high_, from_, to_;
};

std::string TickLabel(double value) {
  const double size = std::abs(value);
  if (size >= 1e6 && size < 1e9) return fmt::format("{:.4g}M", value / 1e6);
  if (size >= 1e4 && size < 1e6) return fmt::format("{:.4g}k", value / 1e3);
  return fmt::format("{:.4g}", value);
}

class Canvas {
 public:
  Canvas() {
    cairo_scale(pen(), kDensity, kDensity);
    // cairo's own stroke font: a compute node may have no other.
    cairo_select_font_face(pen(), "@cairo:medium", CAIRO_FONT_SLANT_NORMAL,
                           CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen(), 18);
    cairo_set_line_join(pen(), CAIRO_LINE_JOIN_ROUND);
    Fill(0, 0, kWidth, kHeight, 0xffffff);
  }

  void Fill(double left, double top, double right, double bottom, uint32_t colour) {
    Use(colour);
    cairo_rectangle(pen(), left, top, right - left, bottom - top);
    cairo_fill(pen());
  }

  void Line(const std::vector<CurvePoint>& points, uint32_t colour, double width) {
    Use(colour);
    cairo_set_line_width(pen(), width);
    for (const CurvePoint& point : points) cairo_line_to(pen(), point.x, point.y);
    cairo_stroke(pen());
  }

  // `anchor` is the share of the text that lies before (x, y). Returns the text's width.
  double Text(const std::string& text, double x, double y, double anchor, uint32_t colour,
              double angle = 0) {
    cairo_text_extents_t extents;
    cairo_text_extents(pen(), text.c_str(), &extents);
    Use(colour);
    cairo_save(pen());
    cairo_translate(pen(), x, y);
    cairo_rotate(pen(), angle);
    cairo_move_to(pen(), -anchor * extents.x_advance, 0);
    cairo_show_text(pen(), text.c_str());
    cairo_new_path(pen());
    cairo_restore(pen());
    return extents.x_advance;
  }

  std::string Png() {
    std::string png;
    const auto append = [](void* out, const unsigned char* bytes, unsigned size) {
      static_cast<std::string*>(out)->append(reinterpret_cast<const char*>(bytes), size);
      return CAIRO_STATUS_SUCCESS;
    };
    const bool drawn =
        cairo_status(pen()) == CAIRO_STATUS_SUCCESS &&
        cairo_surface_write_to_png_stream(surface_.get(), append, &png) == CAIRO_STATUS_SUCCESS;
    return drawn ? png : "";
  }

 private:
  cairo_t* pen() { return pen_.get(); }
  void Use(uint32_t colour) {
    cairo_set_source_rgb(pen(), (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0,
                         (colour & 255) / 255.0);
  }

  std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> surface_{
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, kWidth* kDensity, kHeight* kDensity),
      cairo_surface_destroy};
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> pen_{cairo_create(surface_.get()),
                                                          cairo_destroy};
};

// The font has only ASCII.
std::string PlotLabel(std::string_view text) {
  std::string label = Shorten(PrintableLine(text), 16);
  std::erase_if(label, [](char c) { return (c & 0x80) != 0; });
  return label;
}

// The points come from an untrusted report.
std::vector<Curve> DrawableCurves(const std::vector<Curve>& all) {
  const auto wild = [](double value) { return !(std::abs(value) < kLargestValue); };
  std::vector<Curve> curves;
  for (Curve curve : all) {
    std::erase_if(curve.points, [&](CurvePoint point) { return wild(point.x) || wild(point.y); });
    if (curve.nan_from && wild(*curve.nan_from)) curve.nan_from.reset();
    const size_t enough = curve.nan_from || !curves.empty() ? 2 : 3;
    if (curve.points.size() >= enough && curves.size() < kCurveColours.size()) {
      curves.push_back(std::move(curve));
    }
  }
  return curves;
}

struct Extent {
  CurvePoint low{kLargestValue, kLargestValue};
  CurvePoint high{-kLargestValue, -kLargestValue};
};

Extent ExtentOf(const std::vector<Curve>& curves) {
  Extent extent;
  for (const Curve& curve : curves) {
    for (const CurvePoint& point : curve.points) {
      extent.low = {std::min(extent.low.x, point.x), std::min(extent.low.y, point.y)};
      extent.high = {std::max(extent.high.x, point.x), std::max(extent.high.y, point.y)};
    }
  }
  if (const std::optional<double> nan = curves[0].nan_from) {
    extent.low.x = std::min(extent.low.x, *nan);
    extent.high.x = std::max(extent.high.x, *nan + (*nan - extent.low.x) * 0.12);
  }
  return extent;
}

void DrawAxes(const Axis& x, const Axis& y, Canvas* canvas) {
  for (const double tick : y.Ticks(0)) {
    canvas->Line({{kLeft, y.Pixel(tick)}, {kRight, y.Pixel(tick)}}, kGrid, 1);
    canvas->Text(TickLabel(tick), kLeft - 6, y.Pixel(tick) + 5, 1, kInk);
  }
  for (const double tick : x.Ticks(1)) {
    canvas->Line({{x.Pixel(tick), kBottom}, {x.Pixel(tick), kBottom + 4}}, kInk, 1);
    canvas->Text(TickLabel(tick), x.Pixel(tick), kBottom + 21, 0.5, kInk);
  }
  canvas->Line({{kLeft, kTop}, {kLeft, kBottom}, {kRight, kBottom}}, kInk, 1);
}

void DrawCurves(const std::vector<Curve>& curves, const Axis& x, const Axis& y, Canvas* canvas) {
  double legend = kLeft;
  for (size_t i = 0; i < curves.size(); ++i) {
    std::vector<CurvePoint> pixels = curves[i].points;
    for (CurvePoint& point : pixels) point = {x.Pixel(point.x), y.Pixel(point.y)};
    canvas->Line(pixels, kCurveColours[i], pixels.size() > 100 ? 1.4 : 2);
    if (curves.size() == 1) return;
    canvas->Line({{legend, 11}, {legend + 14, 11}}, kCurveColours[i], 2);
    legend += 34 + canvas->Text(PlotLabel(curves[i].name), legend + 18, 16, 0, kInk);
  }
}

}  // namespace

std::string DrawLossPlot(const Progress& progress) {
  const std::vector<Curve> curves = DrawableCurves(progress.curves);
  if (curves.empty()) return "";
  const Extent extent = ExtentOf(curves);
  const bool logarithmic = extent.low.y > 0 && extent.high.y > extent.low.y * 100;
  const Axis x(extent.low.x, extent.high.x, false, kLeft, kRight);
  const Axis y(extent.low.y, extent.high.y, logarithmic, kBottom - 8, kTop + 4);

  Canvas canvas;
  const std::optional<double> nan = curves[0].nan_from;
  if (nan) canvas.Fill(x.Pixel(*nan), kTop, kRight, kBottom, 0xffe3e0);
  DrawAxes(x, y, &canvas);
  canvas.Text(PlotLabel(curves[0].axis), (kLeft + kRight) / 2, kHeight - 6, 0.5, kInk);
  canvas.Text(
      (curves.size() == 1 ? PlotLabel(curves[0].name) : "loss") + (logarithmic ? " (log)" : ""), 16,
      (kTop + kBottom) / 2, 0.5, kInk, -M_PI / 2);
  DrawCurves(curves, x, y, &canvas);
  if (nan) {
    canvas.Line({{x.Pixel(*nan), kTop}, {x.Pixel(*nan), kBottom}}, kAlarm, 2);
    canvas.Text("NaN", std::min(x.Pixel(*nan), kRight - 30), 20, 0, kAlarm);
  }
  return canvas.Png();
}

std::string ReportPage(const Report& report) {
  return RenderHtml(ReportDocument(report, {.plot = DrawLossPlot(report.progress)}));
}

}  // namespace gpualert
